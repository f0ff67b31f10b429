#include "query/commands/diff/steps.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace sensorium::query {
namespace {

enum Column : uint8_t { kId, kKind, kCode, kPayload };

constexpr int64_t kNoCode = -1;

// The `+` keeps SQLite from another recorder's indexes.
std::string Selection(const StreamView& view) {
  const char* whose = "thread_id = ?3";
  if (!view.side.hashes_all_calls() && view.stream.role == Stream::Role::kTask) {
    whose = "task_id = ?3";
  } else if (!view.side.hashes_all_calls() && view.side.tasks_are_apart()) {
    whose = "thread_id = ?3 AND task_id IS NULL";
  }
  return absl::StrCat("SELECT id, kind, ifnull(code_id, ", kNoCode,
                      "), payload FROM events WHERE id BETWEEN ?1 AND ?2 AND +", whose,
                      " ORDER BY id");
}

// Decoding each payload would take several times as long as the walk. Inside a JSON string the
// quotes would be escaped, and a captured field's value is an object.
bool MarksNoStep(std::string_view json) {
  for (size_t at = json.find("\":true"); at != std::string_view::npos;
       at = json.find("\":true", at + 1)) {
    const std::string_view before = json.substr(0, at);
    if (before.ends_with("\"apart") || before.ends_with("\"inherited")) return true;
  }
  return false;
}

}  // namespace

ShownStep ShownStep::Of(const Side& side, const Step& step) {
  ShownStep shown = {step.event_id, std::string(trace::EventKindName(step.kind)), "?", "?"};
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
    : view_(view),
      stretches_(view.side.StretchesOf(view.stream)),
      rows_(view.side.reader().database().Prepare(Selection(view))) {
  rows_.With(int64_t{1}, int64_t{0});
  Next();
}

std::string_view StepCursor::stored_payload() const { return rows_.Text(kPayload); }

void StepCursor::EnterStretch(const Stretch& stretch) {
  rows_.With(stretch.first_event_id, stretch.last_event_id,
             stretch.segment != nullptr ? stretch.segment->thread_id : view_.stream.id);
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
  trace::Statement& gap =
      view_.side.reader().Cached("SELECT after_event_id FROM cpp_gaps WHERE segment_id = ?");
  for (gap.With(stretch.segment->id); gap.Step();) gaps_.push_back(gap.Int(0));
  std::ranges::sort(gaps_, std::greater());
}

bool StepCursor::NextRow() {
  while (!rows_.Step()) {
    if (!gaps_.empty()) next_number_.reset();
    gaps_.clear();
    if (next_stretch_ == stretches_.size()) return false;
    EnterStretch(stretches_[next_stretch_++]);
  }
  return true;
}

bool StepCursor::IsNoStep() {
  if (!view_.side.hashes_all_calls()) return false;
  const std::string_view payload = stored_payload();
  if (!payload.starts_with('#')) return MarksNoStep(payload);
  const auto [shared, is_new] = shared_marks_.try_emplace(std::string(payload));
  if (is_new) {
    const trace::Payload decoded = view_.side.reader().ReadPayload(payload, 'e', rows_.Int(kId));
    shared->second = decoded.apart || decoded.inherited;
  }
  return shared->second;
}

void StepCursor::Number(int64_t event_id) {
  for (; !gaps_.empty() && gaps_.back() < event_id; gaps_.pop_back()) next_number_.reset();
  for (; !checkpoints_.empty() && checkpoints_.back().before_event_id <= event_id;
       checkpoints_.pop_back()) {
    if (checkpoints_.back().before_event_id == event_id) next_number_ = checkpoints_.back().step;
  }
}

void StepCursor::Next() {
  while (NextRow()) {
    const std::optional<trace::EventKind> kind = trace::ParseEventKind(rows_.Text(kKind));
    if (!kind || *kind > trace::EventKind::kHandled || IsNoStep()) continue;
    const int64_t event_id = rows_.Int(kId);
    const int64_t code_id = rows_.Int(kCode);
    const auto key = view_.keys.find(code_id);
    if (key == view_.keys.end() && code_id != kNoCode) {
      view_.side.reader().CodeOf(code_id);  // Reports one that the trace lacks.
      continue;
    }
    if (!view_.skipped.empty() && view_.skipped.contains(event_id)) continue;
    Number(event_id);
    if (!next_number_ || *next_number_ <= step_.number) continue;
    step_ = {(*next_number_)++, event_id, code_id, code_id == kNoCode ? kNoCode : key->second,
             *kind};
    return;
  }
  at_end_ = true;
}

std::optional<int64_t> StepCursor::Length() const {
  if (!view_.side.hashes_all_calls() || !view_.skipped.empty()) return next_number_;
  return std::max(view_.stream.steps, next_number_.value_or(0));
}

}  // namespace sensorium::query
