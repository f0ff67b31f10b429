#include "query/commands/gc/gc.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const CollectedRun& run, JsonObject& out) {
  out.Type("CollectedRun", "A trace that a rule chose for deletion");
  out.Field("id", run.id);
  out.Field("bytes", run.bytes);
  out.Field("rule", run.rule);
  out.Field("problem", run.problem, "Why it is still there");
}

void Describe(const GcAnswer& answer, JsonObject& out) {
  out.Type("GcAnswer", "What was deleted");
  out.Field("dry_run", answer.dry_run);
  out.Field("collected", answer.collected);
  out.Field("kept", answer.kept);
  out.Field("kept_bytes", answer.kept_bytes);
  out.Field("pinned", answer.pinned);
  out.Field("is_still_too_large", answer.is_still_too_large);
}

}  // namespace sensorium::query
