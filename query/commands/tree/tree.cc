#include "query/commands/tree/tree.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/section.h"

namespace sensorium::query {
namespace {

using Heading = TreeSection::Heading;

bool WentWrong(const Section& section) {
  return section.task != nullptr && section.task->WentWrong();
}

// Fills a TreeAnswer in one of the three ways that a request can ask for.
class TreeBuilder {
 public:
  TreeBuilder(Recording& recording, const Scope& scope, const TreeRequest& request)
      : recording_(recording), scope_(scope), request_(request), budget_{.rows = request.limit} {
    answer_.run = scope.Header();
    answer_.request = request;
  }

  TreeAnswer Around(int64_t event_id) && {
    const std::optional<trace::Event> event = recording_.reader().FindEvent(event_id);
    const auto frame = event ? FrameOfEvent(recording_.reader(), *event) : std::nullopt;
    if (!event || !frame || !scope_.HasEvent(event->thread_id, event_id)) {
      return NotFound(absl::StrCat("no frame contains e", event_id));
    }
    // The ancestors are sure of half the rows, and get what the subtree leaves.
    const int64_t reserved = std::clamp<int64_t>(frame->depth, 0, request_.limit / 2);
    budget_.rows -= reserved;
    AddSubtree(*frame);
    PrependAncestors(*frame, budget_.rows + reserved);
    return Finish();
  }

  TreeAnswer Rooted(int64_t frame_id) && {
    const std::optional<trace::Frame> frame = recording_.reader().FindFrame(frame_id);
    if (!frame || !scope_.HasEvent(frame->thread_id, frame->call_event_id)) {
      return NotFound(absl::StrCat("no frame f", frame_id));
    }
    AddSubtree(*frame);
    return Finish();
  }

  TreeAnswer Whole() && {
    const std::vector<Section> all = DivideIntoSections(recording_, scope_);
    const std::vector<const Section*> chosen = Choose(all);
    std::vector<TreeWalk> walks;
    for (const Section* section : chosen) {
      answer_.sections.push_back(HeadingOf(*section));
      // The first heading is free, so that even one row of budget shows a frame.
      if (!walks.empty() && answer_.sections.back().heading != Heading::kNone) --budget_.rows;
      walks.push_back(TreeWalk::OfSection(recording_, *section, request_.depth, budget_));
    }
    TakeTurns(walks, LikelySections(chosen), /*rows_to_leave=*/budget_.rows / 2);
    std::vector<size_t> everyone(walks.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    TakeTurns(walks, everyone, /*rows_to_leave=*/0);

    for (size_t i = 0; i < walks.size(); ++i) {
      answer_.sections[i].hidden = walks[i].CountHidden();
      if (WentWrong(*chosen[i]) && answer_.sections[i].hidden.Any() && !request_.task &&
          !answer_.failed_task_command) {
        answer_.failed_task_command = ShowTask(*chosen[i]->task);
      }
    }
    if (!HasFramesInScope()) {
      answer_.not_found = "no frames recorded";
      answer_.shortfall = scope_.FindShortfall();
      answer_.status = StatusOfEmptyAnswer(answer_.shortfall.has_value());
    } else if (request_.task) {
      answer_.shortfall = scope_.FindShortfall();
    }
    return Finish();
  }

 private:
  TreeAnswer NotFound(const std::string& what) {
    answer_.status = ExitStatus::kNo;
    answer_.not_found =
        request_.task ? absl::StrCat(what, " in task '", *request_.task, "'") : what;
    return std::move(answer_);
  }

  void AddSubtree(const trace::Frame& frame) {
    answer_.run = recording_.HeaderAt(frame.thread_id, frame.call_event_id);
    TreeSection& section = answer_.sections.emplace_back();
    TreeWalk walk = TreeWalk::OfSubtree(recording_, frame.id, request_.depth, budget_);
    while (std::optional<TreeRow> row = walk.Next()) section.rows.push_back(*std::move(row));
    section.hidden = walk.CountHidden();
  }

  // The nearest `most` of them.
  void PrependAncestors(trace::Frame frame, int64_t most) {
    std::vector<TreeRow> ancestors;
    while (frame.parent_id && std::ssize(ancestors) < most) {
      std::optional<trace::Frame> parent = recording_.reader().FindFrame(frame.parent_id);
      if (!parent) break;
      frame = *std::move(parent);
      const Activation activation = LoadActivation(recording_.reader(), frame);
      ancestors.push_back({0, activation, FramelessCaller(recording_.reader(), activation.call)});
    }
    answer_.ancestors_omitted = frame.parent_id ? frame.depth : 0;
    std::ranges::reverse(ancestors);
    for (int64_t level = 0; TreeRow & row : ancestors) row.level = level++;
    std::vector<TreeRow>& rows = answer_.sections.front().rows;
    for (TreeRow& row : rows) row.level += std::ssize(ancestors);
    rows.insert(rows.begin(), ancestors.begin(), ancestors.end());
  }

  // All sections if each can have a row under its heading. Otherwise so few that each can have
  // some, those that went wrong before the others. They keep their order.
  std::vector<const Section*> Choose(const std::vector<Section>& all) {
    auto chosen = Mapped(all, [](const Section& section) { return &section; });
    if (std::ssize(all) <= std::max<int64_t>(1, request_.limit / 2)) return chosen;

    std::ranges::sort(chosen, {},
                      [](const Section* each) { return std::pair(!WentWrong(*each), each); });
    const auto first_omitted = chosen.begin() + std::max<int64_t>(1, request_.limit / 5);
    OmittedSections& omitted = answer_.omitted.emplace();
    const trace::Task* task = (*first_omitted)->task;
    omitted.continuation = task != nullptr && !request_.task ? ShowTask(*task) : ShowMoreRows();
    for (const Section* section : std::span(first_omitted, chosen.end())) {
      ++(section->task != nullptr ? omitted.tasks : omitted.threads);
      if (section->task != nullptr && section->task->Failed()) ++omitted.failed_tasks;
    }
    chosen.erase(first_omitted, chosen.end());
    std::ranges::sort(chosen);
    return chosen;
  }

  // The sections that the question is most likely about, which get half the rows ahead of the rest.
  std::vector<size_t> LikelySections(const std::vector<const Section*>& chosen) {
    if (!chosen.empty() && (request_.task || recording_.outline().tasks().empty())) return {0};
    std::vector<size_t> likely;
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (WentWrong(*chosen[i])) likely.push_back(i);
    }
    return likely;
  }

  // One row each, round and round, so that what a small section does not need goes to the large.
  void TakeTurns(std::vector<TreeWalk>& walks, std::vector<size_t> active, int64_t rows_to_leave) {
    while (!active.empty()) {
      for (const size_t i : std::exchange(active, {})) {
        if (budget_.rows <= rows_to_leave) return;
        std::optional<TreeRow> row = walks[i].Next();
        if (!row) continue;
        answer_.sections[i].rows.push_back(*std::move(row));
        active.push_back(i);
      }
    }
  }

  TreeSection HeadingOf(const Section& section) {
    const trace::Outline& outline = recording_.outline();
    TreeSection shown;
    if (recording_.reader().CountsAllCalls()) {
      int64_t& calls = shown.calls.emplace(0);
      for (const trace::Segment* segment : section.segments) calls += segment->calls;
    }
    if (section.task != nullptr) {
      shown.heading = Heading::kTask;
      shown.task = *section.task;
    } else if (request_.task || section.thread_id != recording_.MainThread()) {
      const trace::Thread thread = outline.ThreadOf(section.thread_id);
      shown.heading = request_.task ? Heading::kThreadDuringTask : Heading::kThread;
      shown.thread_name = thread.name;
      shown.started_by = FrameLabel(recording_.reader(), thread.starter_frame_id);
    } else if (!outline.tasks().empty()) {
      shown.heading = Heading::kOutsideTasks;
    }
    return shown;
  }

  bool HasFramesInScope() {
    if (!request_.task && recording_.reader().FrameCount() > 0) return true;
    return answer_.omitted || std::ranges::any_of(answer_.sections, [](const TreeSection& section) {
             return section.hidden.subtrees > 0 ||
                    std::ranges::any_of(section.rows, [](const TreeRow& row) {
                      return std::holds_alternative<Activation>(row.content) ||
                             std::holds_alternative<UnframedCall>(row.content);
                    });
           });
  }

  Suggestion SuggestTree() const { return {"tree", {answer_.run.reference}}; }

  std::string WithSameBounds(Suggestion suggestion) const {
    return suggestion.Flag("--depth", request_.depth, TreeRequest::kDefaultDepth)
        .Flag("--limit", request_.limit, TreeRequest::kDefaultLimit)
        .Text();
  }

  std::string ShowTask(const trace::Task& task) const {
    return WithSameBounds(SuggestTree().Flag("--task", task.name));
  }

  std::string ShowMoreRows() const {
    constexpr int64_t kFactor = 5;
    return SuggestTree()
        .Flag("--task", request_.task)
        .Flag("--depth", request_.depth, TreeRequest::kDefaultDepth)
        .Flag("--limit", std::min(request_.limit, INT64_MAX / kFactor) * kFactor)
        .Text();
  }

  TreeAnswer Finish() {
    for (const TreeSection& section : answer_.sections) answer_.hidden.Add(section.hidden);
    if (const trace::OptionalInt root = answer_.hidden.first_root) {
      Suggestion suggestion = SuggestTree();
      suggestion.Flag("--root", absl::StrCat("f", *root)).Flag("--task", request_.task);
      // If only gaps are hidden the root is a frame already shown, and the bounds would hide them
      // again.
      answer_.continuation =
          answer_.hidden.subtrees > 0 ? WithSameBounds(suggestion) : suggestion.Text();
    } else if (answer_.hidden.Any()) {
      answer_.continuation = ShowMoreRows();
    }
    return std::move(answer_);
  }

  Recording& recording_;
  const Scope& scope_;
  const TreeRequest& request_;
  WalkBudget budget_;
  TreeAnswer answer_;
};

}  // namespace

Signature TreeRequest::Describe() {
  return {"tree",
          "Show calls in order, with their arguments and results",
          {RunParameter(run),
           {"--root", &root, "Only this frame and what it called", "fN"},
           {"--around", &around, "The callers and callees of this event's frame", "eN"},
           TaskParameter(task),
           {"--depth", &depth, "Levels to show below the top one"},
           {"--limit", &limit, "Show at most this many rows in all"}},
          {"sensorium tree last --task Cart.AddsUp", "sensorium tree last --around e1042"}};
}

absl::StatusOr<TreeAnswer> TreeRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_TRY(CheckAtLeast("--depth", depth, 0));
  SENSORIUM_ASSIGN(const std::optional<int64_t> root_id, ParseId(root, 'f'));
  SENSORIUM_ASSIGN(const std::optional<int64_t> around_id, ParseId(around, 'e'));
  return Ask(store, run, [&](Recording& recording) -> absl::StatusOr<TreeAnswer> {
    SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, task, std::nullopt));
    TreeBuilder builder(recording, scope, *this);
    if (around_id) return std::move(builder).Around(*around_id);
    if (root_id) return std::move(builder).Rooted(*root_id);
    return std::move(builder).Whole();
  });
}

template std::unique_ptr<Command> MakeCommand<TreeRequest>();

}  // namespace sensorium::query
