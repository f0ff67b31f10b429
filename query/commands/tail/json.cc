#include "query/commands/tail/tail.h"
#include "query/format/live_parts.h"

namespace sensorium::query {

static void Describe(const Seen<TailRow>& seen, JsonObject& out) {
  const TailRow& row = seen.what;
  const trace::Event none;
  const trace::Event& event = row.event ? *row.event : none;
  JsonChoice kind(event.kind);
  kind.names.emplace_back("gap");
  if (!row.event) kind.index = kind.names.size() - 1;
  out.Type("TailRow", "An event, or calls that were only counted");
  out.Field("kind", kind);
  out.Sparse("id", seen.is_live ? 0 : event.id);
  out.Sparse("function", row.qualname);
  out.Field("line", event.line);
  out.Field("thread_id", row.thread_id);
  out.Field("thread", row.thread);
  out.Field("elapsed_ns", row.elapsed_ns, "Since the start; absent if the row is untimed");
  out.Sparse("calls", row.gap_calls, "In the gap");
  if (row.event || out.output().WantsTypes()) AddPayload(event, out);
}

static void Describe(const ProcessTail& tail, JsonObject& out) {
  out.Type("ProcessTail", "The newest events of one process");
  out.Field("run", tail.run);
  out.Field("live", tail.is_live, kLive);
  AddProcessState(tail.process_state, out);
  out.Field("elapsed_ns", tail.elapsed_ns, "From its start to the last that is known of it");
  out.Field("rows", SeenEach(tail.newest.rows, tail.is_live),
            "Oldest first; untimed rows are in order only within their thread");
  out.Field("calls_in_gaps", tail.newest.calls_in_gaps);
  out.Field("has_earlier", tail.newest.has_earlier);
  out.Sparse("losses", tail.losses, "By name, over the whole run: what lies in no gap");
  out.Sparse("needs_focus", tail.needs_focus, "LINE rows were asked of a run that has none");
  out.Field("continuation", tail.continuation, kContinuation);
}

void Describe(const TailAnswer& answer, JsonObject& out) {
  out.Type("TailAnswer", "The newest events; with --follow, one instalment of them");
  out.Field("processes", answer.processes);
  out.Sparse("idle_invocations", answer.idle_invocations, "Running, with no recorded program yet");
}

}  // namespace sensorium::query
