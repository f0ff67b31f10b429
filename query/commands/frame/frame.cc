#include "query/commands/frame/frame.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Reader;

// The ids of the activations in scope, in order: all of them, or at least the first `wanted`.
std::vector<int64_t> FindActivations(Reader& reader, const Scope& scope, int64_t wanted) {
  const int64_t first_frame = reader.FirstFrameFrom(scope.first_event_id());
  std::vector<int64_t> ids;
  for (const int64_t code_id : scope.code_ids().value_or(std::set<int64_t>())) {
    FrameScan frames(reader, {.code_id = code_id, .first_id = first_frame});
    for (int64_t found = 0;
         found < wanted && frames.Next() && frames.call_event_id() <= scope.last_event_id();) {
      if (!scope.HasEvent(frames.thread_id(), frames.call_event_id())) continue;
      ids.push_back(frames.id());
      ++found;
    }
  }
  std::ranges::sort(ids);
  return ids;
}

// For a function with no frame in scope.
int64_t CountUnframedCalls(Reader& reader, const Scope& scope) {
  if (reader.CountsAllCalls()) return 0;
  int64_t count = 0;
  for (const int64_t code_id : scope.code_ids().value_or(std::set<int64_t>())) {
    for (const trace::CountRow& row : reader.Counts({}, code_id))
      count += scope.HasTask(row.task_id) ? row.calls : 0;
  }
  return count;
}

void ReadTimeline(Reader& reader, int64_t after, int64_t limit, FrameDetail& detail) {
  const int64_t frame_id = detail.activation.frame.id;
  const EventFilter inside = {.first_id = std::min(after, INT64_MAX - 1) + 1,
                              .inside_frame = frame_id};
  for (EventScan row(reader, inside); std::ssize(detail.timeline) < limit && row.Next();)
    detail.timeline.push_back(row.Read());
  detail.timeline_omitted = EventScan::Count(reader, inside) - std::ssize(detail.timeline);
  detail.has_lines = HasLineRows(reader, frame_id);
}

std::vector<FailureSnapshot> ReadSnapshots(Reader& reader, int64_t frame_id) {
  std::vector<FailureSnapshot> snapshots;
  for (const trace::FailureFrameRow& row : reader.FramesAtFailures(frame_id)) {
    const auto failure = reader.Find<trace::FailureRow>(row.failure_id);
    if (!failure) continue;
    snapshots.push_back({std::string(failure->kind), row.line,
                         reader.ReadPayload(row.payload.value_or(""), 'f', frame_id).bindings});
    // `main` is on the stack at every failure of a suite, and the first few say enough.
    if (snapshots.size() == 3) break;
  }
  return snapshots;
}

FrameDetail ReadDetail(Recording& recording, const trace::Frame& frame, int64_t after,
                       int64_t limit) {
  Reader& reader = recording.reader();
  FrameDetail detail;
  detail.activation = LoadActivation(reader, frame);
  detail.code = reader.CodeOf(frame.code_id);
  detail.caller = FrameLabel(reader, frame.parent_id);
  detail.frameless_caller = FramelessCaller(reader, detail.activation.call);
  if (const std::optional<trace::Event> call = reader.FindEvent(frame.call_event_id)) {
    if (const trace::Task* task = recording.outline().FindTask(call->task_id)) detail.task = *task;
  }
  if (frame.thread_id != recording.MainThread() && reader.NamesThreads()) {
    detail.thread_name = recording.outline().ThreadOf(frame.thread_id).name;
  }
  ReadTimeline(reader, after, limit, detail);
  const Statements statements(recording);
  detail.is_focused = statements.IsFocused(frame.code_id);
  detail.line_gaps = statements.GapsOf(std::set{frame.code_id});
  if (!detail.has_lines && !detail.is_focused) {
    lang::RerecordOptions wanted = {
        .focus = {recording.language().FocusSpec(recording.meta(), detail.code)}};
    if (detail.task) wanted.task = detail.task->name;
    detail.focus_command = recording.language().RerecordCommand(recording.meta(), wanted);
  }
  detail.snapshots = ReadSnapshots(reader, frame.id);

  WalkBudget budget = {.rows = limit};
  TreeWalk walk = TreeWalk::OfChildren(recording, frame, budget);
  while (std::optional<TreeRow> row = walk.Next()) detail.children.push_back(*std::move(row));
  detail.hidden_children = walk.CountUnreached();

  const Hidden& hidden = detail.hidden_children;
  const Suggestion again("frame", {recording.header().reference, absl::StrCat("f", frame.id)});
  if (hidden.Any()) {
    detail.continuation =
        Suggestion(again).Flag("--limit", limit + hidden.subtrees + hidden.gaps).Text();
  }
  if (detail.timeline_omitted > 0) {
    detail.timeline_continuation =
        Suggestion(again)
            .Flag("--limit", limit, FrameRequest::kDefaultLimit)
            .Flag("--after", absl::StrCat("e", detail.timeline.back().id))
            .Text();
  }
  return detail;
}

absl::Status NthOutOfRange(const FrameRequest& request, int64_t stored,
                           const std::optional<CallTotals>& totals) {
  const int64_t left_out = totals ? totals->calls - totals->stored : 0;
  return absl::OutOfRangeError(absl::StrCat(
      "--nth ", request.nth, " is out of range: the valid range for '",
      request.function.value_or(""), "' is 1..", stored,
      left_out > 0 ? absl::StrCat(" (", left_out, " more calls were counted, not stored)") : ""));
}

absl::StatusOr<FrameAnswer> ShowFrame(Recording& recording, const FrameRequest& request,
                                      trace::OptionalInt frame_id, int64_t after) {
  SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request.task, request.function));
  FrameAnswer answer;
  answer.run = scope.Header();
  const std::string in_task = request.task ? absl::StrCat(" in task '", *request.task, "'") : "";

  if (!frame_id) {
    const std::vector<int64_t> ids =
        FindActivations(recording.reader(), scope, request.nth >= 1 ? request.nth : INT64_MAX);
    if (const int64_t calls = ids.empty() ? CountUnframedCalls(recording.reader(), scope) : 0) {
      answer.status = ExitStatus::kNo;
      answer.not_found = absl::StrCat("'", request.function.value_or(""),
                                      "' has only unframed calls (", calls, ")", in_task);
      answer.unframed_command = Suggestion("grep", {answer.run.reference, ""})
                                    .Flag("--fn", request.function)
                                    .Flag("--task", request.task)
                                    .Text();
      return answer;
    }
    if (ids.empty()) {
      answer.not_found =
          absl::StrCat("no stored activation of '", request.function.value_or(""), "'", in_task);
      answer.shortfall = scope.FindShortfall();
      answer.status = StatusOfEmptyAnswer(answer.shortfall.has_value());
      return answer;
    }
    answer.nth = request.nth;
    answer.activations = scope.Totals();
    if (request.nth < 1 || request.nth > std::ssize(ids)) {
      return NthOutOfRange(request, std::ssize(ids), answer.activations);
    }
    frame_id = ids[request.nth - 1];
  }

  const std::optional<trace::Frame> frame = recording.reader().FindFrame(frame_id);
  if (frame && scope.HasEvent(frame->thread_id, frame->call_event_id)) {
    answer.run = recording.HeaderAt(frame->thread_id, frame->call_event_id);
    answer.detail = ReadDetail(recording, *frame, after, request.limit);
  } else {
    answer.status = ExitStatus::kNo;
    answer.not_found = absl::StrCat("no frame f", *frame_id, in_task);
  }
  return answer;
}

}  // namespace

Signature FrameRequest::Describe() {
  return {"frame",
          "Show one call in full",
          {RunParameter(run),
           {"frame", &frame, "The frame's id; or give --fn", "fN"},
           FunctionParameter(function),
           {"--nth", &nth, "Which of that function's stored calls, from 1"},
           TaskParameter(task),
           {"--after", &after, "Only timeline rows after this event", "eN"},
           {"--limit", &limit, "Show at most this many children, and as many timeline rows"}},
          {"sensorium frame last f12", "sensorium frame last --fn Cart::total --nth 2"}};
}

absl::StatusOr<FrameAnswer> FrameRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  SENSORIUM_ASSIGN(const std::optional<int64_t> frame_id, ParseId(frame, 'f'));
  if (frame.has_value() == function.has_value()) {
    return absl::InvalidArgumentError(
        "name the frame one way: by its id, such as f12, or with --fn NAME");
  }
  return Ask(store, run, [&](Recording& recording) {
    return ShowFrame(recording, *this, frame_id, after_id.value_or(0));
  });
}

template std::unique_ptr<Command> MakeCommand<FrameRequest>();

}  // namespace sensorium::query
