#include "query/commands/failures/failures.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const FailureEntry& entry, JsonObject& out) {
  out.Type("FailureEntry", "A failed test, and where it failed");
  out.Field("run", entry.run);
  out.Field("process", entry.process);
  out.Field("test", entry.test);
  out.Field("test_frame", entry.test_frame, "Its id and function");
  out.Field("deepest_frame", entry.deepest_frame);
  out.Field("raise", entry.raise);
}

void Describe(const FailuresAnswer& answer, JsonObject& out) {
  out.Type("FailuresAnswer", "The tests that failed");
  AddAskedRuns(answer.asked, out);
  out.Field("test_cases", Unless(answer.asked, answer.test_cases));
  out.Field("ctest_processes", Unless(answer.asked, answer.ctest_processes));
  out.Field("failed", Unless(answer.asked, answer.failed));
  out.Field("failures", answer.page);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Sparse("explain_command", answer.failed_process_command.value_or(answer.explain_command));
  out.Field("doubt", answer.doubt, "Why finding no failure does not show that the run passed");
}

}  // namespace sensorium::query
