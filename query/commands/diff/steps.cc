// A step's number is its position among all the steps of its stream, stored or not. Counting rows
// gives it only up to a gap. After one, rows are passed over until a checkpoint numbers one again.

#include "query/commands/diff/steps.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/command/parameter.h"

namespace sensorium::query {
namespace {

constexpr int64_t kNoCode = -1;

EventFilter EventsOf(const StreamView& view, const Stretch& stretch) {
  EventFilter filter = {.first_id = stretch.first_event_id,
                        .last_id = stretch.last_event_id,
                        .columns = EventFilter::kKind | EventFilter::kCode | EventFilter::kPayload};
  if (stretch.segment != nullptr) {
    filter.thread_id = stretch.segment->thread_id;
  } else if (view.stream.role == Stream::Role::kTask) {
    filter.task_id = view.stream.id;
  } else {
    filter.thread_id = view.stream.id;
    if (view.side.tasks_are_apart()) filter.task_id = 0;
  }
  return filter;
}

}  // namespace

std::map<int64_t, int64_t> StreamView::CallsByKey() const {
  std::map<int64_t, int64_t> by_key;
  if (!side.hashes_all_calls()) return by_key;
  for (const auto& [code_id, calls] : side.CountsAround(stream)) {
    if (const auto key = keys.find(code_id); key != keys.end()) by_key[key->second] += calls;
  }
  return by_key;
}

std::string DrillCommand(const Side& side, const Step& step) {
  return Suggestion("tree", {side.recording().header().reference})
      .Flag("--around", absl::StrCat("e", step.event_id))
      .Text();
}

ShownStep ShownStep::Of(const Side& side, const Step& step) {
  ShownStep shown = {step.event_id, std::string(EnumName(step.kind)), "?", "?"};
  if (step.code_id != kNoCode) {
    const trace::Code& code = side.reader().CodeOf(step.code_id);
    shown.qualname = code.qualname;
    const auto signature = side.signatures().find(step.code_id);
    if (signature != side.signatures().end() && signature->second.is_overloaded) {
      shown.signature = signature->second.text;
    }
    shown.file = lang::PathFromRoot(side.recording().meta(), code.file);
  }
  return shown;
}

std::string ShownStep::Text() const {
  return absl::StrFormat("e%d %-7s %s%s  (%s)", event_id, kind, qualname, signature, file);
}

StepCursor::StepCursor(const StreamView& view)
    : view_(view), stretches_(view.side.StretchesOf(view.stream)) {
  Next();
}

void StepCursor::EnterStretch(const Stretch& stretch) {
  rows_.emplace(view_.side.reader(), EventsOf(view_, stretch));
  if (stretch.segment == nullptr) return;
  const std::vector<Checkpoint>& all = view_.side.CheckpointsOf(*stretch.segment);
  checkpoints_.clear();
  if (view_.skipped.empty() && !all.empty()) {
    next_number_ = stretch.first_step;
    for (const Checkpoint& checkpoint : std::views::reverse(all)) {
      if (checkpoint.before_event_id == 0) continue;
      checkpoints_.push_back(checkpoint);
      checkpoints_.back().step += stretch.first_step;
    }
  }
  for (const trace::GapRow& gap : view_.side.reader().Gaps({.segment_id = stretch.segment->id}))
    gaps_.push_back(gap.after_event_id);
  std::ranges::sort(gaps_, std::greater());
}

EventScan* StepCursor::NextRow() {
  while (!rows_ || !rows_->Next()) {
    if (!gaps_.empty()) next_number_.reset();
    gaps_.clear();
    if (next_stretch_ == stretches_.size()) return nullptr;
    EnterStretch(stretches_[next_stretch_++]);
  }
  return &*rows_;
}

void StepCursor::Number(int64_t event_id) {
  for (; !gaps_.empty() && gaps_.back() < event_id; gaps_.pop_back()) next_number_.reset();
  for (; !checkpoints_.empty() && checkpoints_.back().before_event_id <= event_id;
       checkpoints_.pop_back()) {
    if (checkpoints_.back().before_event_id == event_id) next_number_ = checkpoints_.back().step;
  }
}

void StepCursor::Next() {
  while (EventScan* row = NextRow()) {
    if (!TraitsOf(row->kind()).is_step ||
        (view_.side.hashes_all_calls() && no_steps_.IsMarked(*row)))
      continue;
    const int64_t event_id = row->id();
    const int64_t code_id = row->code_id().value_or(kNoCode);
    const auto key = view_.keys.find(code_id);
    if (key == view_.keys.end() && code_id != kNoCode) {
      view_.side.reader().CodeOf(code_id);  // Reports one that the trace lacks.
      continue;
    }
    if (!view_.skipped.empty() && view_.skipped.contains(event_id)) continue;
    Number(event_id);
    if (!next_number_ || *next_number_ <= step_.number) continue;
    step_ = {(*next_number_)++, event_id, code_id, code_id == kNoCode ? kNoCode : key->second,
             row->kind()};
    return;
  }
  at_end_ = true;
}

std::optional<int64_t> StepCursor::Length() const {
  if (!view_.side.hashes_all_calls() || !view_.skipped.empty()) return next_number_;
  return std::max(view_.stream.steps, next_number_.value_or(0));
}

}  // namespace sensorium::query
