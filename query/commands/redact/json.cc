#include "absl/strings/str_format.h"
#include "query/commands/redact/redact.h"
#include "query/format/json_parts.h"

namespace sensorium::query {
namespace {

std::string Octal(int64_t mode) { return mode == 0 ? "" : absl::StrFormat("%o", mode); }

}  // namespace

static void Describe(const RedactedRun& run, JsonObject& out) {
  out.Type("RedactedRun", "What redaction did to one trace");
  out.Field("id", run.id);
  out.Field("outcome", JsonChoice(run.outcome));
  out.Field("variables", run.variables, "The names of those that were redacted");
  out.Field("values", run.values);
  out.Sparse("old_mode", Octal(run.old_mode), "In octal");
  out.Sparse("refused", run.refusal);
}

void Describe(const RedactAnswer& answer, JsonObject& out) {
  out.Type("RedactAnswer", "What redaction did, or would do");
  out.Field("runs", answer.runs);
  out.Field("files_swept", answer.files_swept);
  out.Sparse("old_directory_mode", Octal(answer.old_directory_mode.value_or(0)), "In octal");
  out.Field("directory_refused", answer.directory_refusal);
}

}  // namespace sensorium::query
