#include "query/commands/export/export.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

void Describe(const ExportAnswer& answer, JsonObject& out) {
  const ExportTally& tally = answer.tally;
  out.Type("ExportAnswer", "What was written for the Perfetto UI, and what was left out");
  out.Field("run", answer.run);
  out.Field("path", answer.file.path);
  out.Field("bytes", answer.file.bytes);
  out.Field("threads", tally.threads);
  out.Field("tasks", tally.tasks);
  out.Field("slices", tally.slices);
  out.Field("instants", tally.instants);
  out.Field("never_ended", tally.never_ended, "Slices without an end");
  out.Field("untimed_ends", tally.untimed_ends, "Slices that stop at their last timed event");
  out.Field("calls_not_stored", tally.calls_not_stored, "Left out: only counted");
  out.Field("untimed_calls", tally.untimed_calls, "Left out: stored without a time");
  out.Field("deep_calls", tally.deep_calls, "Left out: deeper than Perfetto goes");
  out.Field("untimed_events", tally.other_events, "Left out: other events without a time");
  out.Field("untimed_tasks", tally.untimed_tasks, "Left out: none of their events has a time");
}

}  // namespace sensorium::query
