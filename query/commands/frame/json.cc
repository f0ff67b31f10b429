#include "query/commands/frame/frame.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const FailureSnapshot& snapshot, JsonObject& out) {
  out.Type("FailureSnapshot", "A frame as it stood when something failed beneath it");
  out.Field("kind", snapshot.kind);
  out.Field("line", snapshot.line);
  out.Field("arguments", snapshot.arguments);
}

static void Describe(const FrameDetail& frame, JsonObject& out) {
  std::vector<NamedEvent> timeline;
  for (const trace::Event& event : frame.timeline) timeline.push_back({event, frame.code.qualname});
  out.Type("FrameDetail", "One call in full");
  out.Field("call", frame.activation);
  out.Field("function", frame.code);
  out.Field("task", frame.task);
  out.Field("thread", frame.thread_name, "Unless it is the main one");
  out.Field("caller", frame.caller ? frame.caller : frame.frameless_caller);
  out.Field("has_lines", frame.has_lines, "Its statements were recorded");
  out.Field("focus_command", frame.focus_command, "Records its statements");
  out.Field("timeline", timeline);
  out.Field("timeline_omitted", frame.timeline_omitted);
  out.Sparse("timeline_continuation", frame.timeline_continuation, kContinuation);
  out.Field("is_focused", frame.is_focused);
  out.Field("line_gaps", frame.line_gaps);
  out.Field("at_failures", frame.snapshots);
  out.Field("children", frame.children);
  out.Field("hidden_children", frame.hidden_children);
  out.Sparse("continuation", frame.continuation, kContinuation);
}

void Describe(const FrameAnswer& answer, JsonObject& out) {
  out.Type("FrameAnswer", "One call");
  out.Field("run", answer.run);
  out.Field("frame", answer.detail);
  out.Field("nth", answer.activations ? &answer.nth : nullptr, "Among its function's stored calls");
  out.Field("totals", answer.activations, "Of its function");
  out.Sparse("not_found", answer.not_found);
  out.Field("shortfall", answer.shortfall);
  out.Field("unframed_command", answer.unframed_command, "Shows calls that have no frame");
}

}  // namespace sensorium::query
