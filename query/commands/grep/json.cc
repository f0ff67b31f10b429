#include "query/commands/grep/grep.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const GrepMatch& match, JsonObject& out) {
  out.Type("Match", "An event whose row holds the text");
  Describe(NamedEvent{match.event, match.qualname}, out);
  out.Field("other_thread", match.other_thread, kOtherThread);
}

void Describe(const GrepAnswer& answer, JsonObject& out) {
  out.Type("GrepAnswer", "The events whose rows hold a text");
  out.Field("run", answer.run);
  out.Field("events", answer.rows);
  out.Field("matches", answer.matches, "In the whole scope");
  out.Field("scanned", answer.scanned);
  out.Field("removed_by_fn", answer.removed_by_function);
  out.Field("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
  out.Field("line_gaps", answer.line_gaps);
  out.Field("needs_focus", answer.needs_focus, "LINE rows were asked of a trace that has none");
  out.Field("focus_command", answer.focus_command);
}

}  // namespace sensorium::query
