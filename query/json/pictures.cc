// The answers of the commands that write a picture.

#include "query/commands/pictures.h"

#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {

static void Describe(const picture::SourceFile& file, Object& out) {
  out.Type("SourceFile", "Whether the page shows a file's source");
  out.Field("path", file.path);
  out.Field("state", Choice(file.state,
                            {"shown", "missing", "edited", "unhashed", "too_large", "not_wanted"}));
}

void Describe(const query::ExportAnswer& answer, Object& out) {
  const picture::ExportTally& tally = answer.tally;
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

void Describe(const query::ViewAnswer& answer, Object& out) {
  const picture::PageTally& tally = answer.tally;
  out.Type("ViewAnswer", "What the page holds, and what was left out");
  out.Field("run", answer.run);
  out.Field("path", answer.file.path);
  out.Field("bytes", answer.file.bytes);
  out.Field("opens_at", tally.opens_at, "The test that failed, and how");
  out.Field("rows", tally.rows, "Of the call tree");
  out.Field("rows_left_out", tally.rows_left_out, "Stored, but beyond --limit");
  out.Field("abridged_rows", tally.abridged_rows, "They lack their whole values");
  out.Field("sources", tally.sources);
}

}  // namespace sensorium::json
