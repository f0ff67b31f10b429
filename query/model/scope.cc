// A scope is a set of tasks and a set of functions. A task's events are those of its segments, on
// any thread; in a trace without segments, those that carry its id. An empty answer proves
// something only if all that happened in scope was stored, so FindShortfall compares the calls
// counted in scope with those stored, and adds the losses that no count covers, since those may lie
// in any scope.

#include "query/model/scope.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/model/sites.h"

namespace sensorium::query {
namespace {

constexpr size_t kNamesListed = 20;
// About as many calls of focused functions are stored, however long the run.
constexpr int64_t kFocusedCallsStored = 500'000;

absl::Status NoSuchTask(const std::string& name, const trace::Outline& outline) {
  if (outline.tasks().empty()) {
    return absl::NotFoundError(
        absl::StrCat("no task '", name, "': this run has no tasks, so leave --task out"));
  }
  std::vector<std::string> all;
  std::vector<std::string> similar;
  for (const auto& [id, task] : outline.tasks()) {
    all.push_back(task.name);
    if (absl::StrContains(absl::AsciiStrToLower(task.name), absl::AsciiStrToLower(name))) {
      similar.push_back(task.name);
    }
  }
  return absl::NotFoundError(
      absl::StrCat("no task '", name, "' in this run; give a whole name, such as: ",
                   text::ShortList(similar.empty() ? all : similar, kNamesListed)));
}

}  // namespace

absl::StatusOr<Scope> Scope::Select(Recording& recording, const std::optional<std::string>& task,
                                    const std::optional<std::string>& function) {
  Scope scope(recording);
  absl::Status status;
  if (task) status.Update(scope.SelectTask(*task));
  if (function) status.Update(scope.SelectFunction(*function));
  if (!status.ok()) return status;
  return scope;
}

absl::Status Scope::SelectTask(const std::string& name) {
  const trace::Outline& outline = recording_->outline();
  for (const auto& [id, task] : outline.tasks()) {
    if (task.name == name) task_ids_.insert(id);
  }
  for (const auto& [id, task] : outline.tasks()) {
    if (task_ids_.empty() && name == absl::StrCat("t", id)) task_ids_.insert(id);
  }
  if (task_ids_.empty()) return NoSuchTask(name, outline);
  task_name_ = outline.tasks().at(*task_ids_.begin()).name;
  if (!recording_->reader().CountsAllCalls()) return absl::OkStatus();

  std::swap(first_event_id_, last_event_id_);  // An empty range, for the segments to widen.
  for (const trace::Segment& segment : outline.segments()) {
    if (!HasTask(segment.task_id) || !segment.first_event_id || !segment.last_event_id) continue;
    first_event_id_ = std::min(first_event_id_, *segment.first_event_id);
    last_event_id_ = std::max(last_event_id_, *segment.last_event_id);
  }
  return absl::OkStatus();
}

absl::Status Scope::SelectFunction(const std::string& name) {
  std::set<int64_t> named;
  std::map<std::string, std::set<int64_t>> containing;  // By family.
  for (const auto& [id, code] : recording_->reader().AllCode()) {
    const std::string family = recording_->language().FamilyName(code.qualname);
    if (code.qualname == name || family == name) {
      named.insert(id);
    } else if (absl::StrContains(code.qualname, name) || absl::StrContains(family, name)) {
      containing[family].insert(id);
    }
  }
  if (named.empty()) named = SelectAsFocus(*recording_, name);
  if (!named.empty() || containing.size() <= 1) {
    code_ids_ = named.empty() && !containing.empty() ? containing.begin()->second : named;
    return absl::OkStatus();
  }
  auto families = KeysOf(containing);
  // The shortest names are the likeliest to have been meant.
  std::ranges::sort(families, {}, [](const std::string& family) {
    return std::pair(family.size(), std::string_view(family));
  });
  return absl::InvalidArgumentError(
      absl::StrCat("--fn '", name, "' is ambiguous: it is part of ", families.size(),
                   " names; give one of: ", text::ShortList(families, kNamesListed)));
}

bool Scope::HasTask(trace::OptionalInt task_id) const {
  return task_ids_.empty() || (task_id && task_ids_.contains(*task_id));
}

bool Scope::HasEvent(int64_t thread_id, int64_t event_id) const {
  if (task_ids_.empty()) return true;
  trace::Reader& reader = recording_->reader();
  if (reader.CountsAllCalls()) {
    const trace::Segment* segment = recording_->outline().SegmentAt(thread_id, event_id);
    return segment != nullptr && HasTask(segment->task_id);
  }
  trace::Statement& event = reader.Cached("SELECT task_id FROM events WHERE id = ?");
  return event.With(event_id).Step() && HasTask(event.OptionalInt(0));
}

std::optional<std::string> Scope::OtherThread(const trace::Event& event) const {
  if (task_ids_.empty()) return std::nullopt;
  const trace::Outline& outline = recording_->outline();
  const trace::Segment* segment = outline.SegmentAt(event.thread_id, event.id);
  if (segment == nullptr || outline.OwnerOf(*segment) != nullptr) return std::nullopt;
  return outline.ThreadOf(event.thread_id).name;
}

CallTotals Scope::TotalsOfAllFunctions() const {
  CallTotals totals;
  for (const trace::Segment& segment : recording_->outline().segments()) {
    if (!HasTask(segment.task_id)) continue;
    totals.calls += segment.calls;
    totals.stored += segment.stored_calls;
  }
  return totals;
}

std::optional<CallTotals> Scope::Totals() const {
  trace::Reader& reader = recording_->reader();
  if (!reader.CountsAllCalls()) return std::nullopt;
  if (!code_ids_) return TotalsOfAllFunctions();
  CallTotals totals;
  for (const trace::CountRow& row : reader.Counts()) {
    if (!HasCode(row.code_id) || !HasTask(row.task_id)) continue;
    totals.calls += row.calls;
    totals.stored += row.stored_calls;
  }
  return totals;
}

std::optional<std::set<int64_t>> Scope::CalledCode() const {
  trace::Reader& reader = recording_->reader();
  if (task_ids_.empty() || !reader.CountsAllCalls()) return code_ids_;
  std::set<int64_t> threads;
  for (const trace::Segment& segment : recording_->outline().segments()) {
    if (HasTask(segment.task_id)) threads.insert(segment.thread_id);
  }
  // A thread that began before the case may run statements during it.
  const bool has_threads =
      std::ranges::any_of(recording_->outline().segments(), [&](const trace::Segment& segment) {
        return segment.thread_id != recording_->MainThread() && !HasTask(segment.task_id) &&
               threads.contains(segment.thread_id);
      });
  if (has_threads) return code_ids_;
  std::set<int64_t> called;
  for (const trace::CountRow& row : reader.Counts()) {
    if (HasCode(row.code_id) && HasTask(row.task_id)) called.insert(row.code_id);
  }
  return called;
}

bool Scope::IsUnfinished() const {
  if (recording_->meta().HasLoss(trace::Loss::kSpoolCutOff)) return true;
  if (!recording_->header().incomplete) return false;
  // A test case that reached its verdict is not touched by what happened to the process later.
  return task_ids_.empty() || std::ranges::any_of(task_ids_, [this](int64_t id) {
           return !recording_->outline().tasks().at(id).verdict;
         });
}

std::map<std::string, int64_t> Scope::UncountedLosses(bool seeks_raises) const {
  // Raises are lost only among counted calls, so not in a test case that was stored whole.
  const CallTotals totals = TotalsOfAllFunctions();
  const bool may_lack_raises = seeks_raises && (task_ids_.empty() || totals.stored < totals.calls);
  using trace::Loss;
  return recording_->meta().LossesAmong({Loss::kCallsInsideProbes, Loss::kCallsWithoutRoom,
                                         Loss::kCallsInVforkChild, Loss::kRowsUnreadable,
                                         Loss::kFramesOutOfOrder,
                                         may_lack_raises ? Loss::kRaisesNotStored : ""});
}

std::optional<Shortfall> Scope::FindShortfall(int64_t partial_rows, bool seeks_raises) const {
  Shortfall shortfall;
  shortfall.untraced = recording_->meta().untraced;
  if (shortfall.untraced) return shortfall;
  shortfall.losses = UncountedLosses(seeks_raises);
  shortfall.unfinished = IsUnfinished();
  shortfall.partial_rows = partial_rows;
  const std::optional<Truncation>& truncation = recording_->header().truncation;
  const std::optional<CallTotals> totals = Totals();
  if (totals) {
    shortfall.calls_left_out = totals->calls - totals->stored;
  } else if (truncation) {
    shortfall.calls_left_out = truncation->calls_elided.value_or(0);
  }
  const bool lacks_calls = shortfall.calls_left_out > 0 || partial_rows > 0 ||
                           (truncation && !totals) ||
                           shortfall.losses.contains("raises_not_stored");
  shortfall.is_older = recording_->header().later_command.has_value();
  if (!lacks_calls && !shortfall.unfinished && shortfall.losses.empty())
    return shortfall.is_older ? std::optional(shortfall) : std::nullopt;

  lang::RerecordOptions wanted = {.task = task_name_};
  if (lacks_calls) wanted.stored_calls = TotalsOfAllFunctions().calls;
  const lang::Language& language = recording_->language();
  shortfall.remedy = language.RerecordCommand(recording_->meta(), wanted);
  shortfall.is_too_large =
      totals && !shortfall.remedy && language.RerecordCommand(recording_->meta(), {});
  if (shortfall.is_too_large && !code_ids_) {
    shortfall.remedy_for_one_function =
        language.RerecordCommand(recording_->meta(), {.task = task_name_, .focus = {"FUNCTION"}});
  }
  if (shortfall.is_too_large && code_ids_ && code_ids_->size() <= kNamesListed &&
      totals->calls <= kFocusedCallsStored) {
    std::set<std::string> specs;
    for (const int64_t id : *code_ids_)
      specs.insert(language.FocusSpec(recording_->meta(), recording_->reader().CodeOf(id)));
    wanted = {.task = task_name_, .focus = {specs.begin(), specs.end()}};
    for (const std::string& spec : recording_->meta().focus) specs.erase(spec);
    if (!specs.empty()) shortfall.remedy = language.RerecordCommand(recording_->meta(), wanted);
  }
  return shortfall;
}

}  // namespace sensorium::query
