#include "query/cli/invocation_log.h"

#include "query/trace/error_kinds.h"
#include "query/base/json_value.h"
#include "query/base/process.h"
#include "query/base/quantity.h"
#include "query/base/status.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::cli {

bool LogsAreDisabled() {
  const std::string setting = GetEnvironment("SENSORIUM_NO_INVOCATION_LOG");
  return !setting.empty() && setting != "0";
}

absl::Status LogInvocation(const trace::Store& store, const std::vector<std::string>& arguments,
                           int exit_status, const absl::Status& outcome) {
  if (LogsAreDisabled()) return absl::OkStatus();
  const std::optional<std::string> error = trace::ErrorKind(outcome);
  const OrderedJson entry = {
      {"utc", UtcNow()},
      // Searching for a secret, to check that it was withheld, must not put it in the store.
      {"argv", trace::RedactedForLog(arguments)},
      {"exit", exit_status},
      {"error", error ? OrderedJson(*error) : OrderedJson()}};
  SENSORIUM_TRY(CreateDirectories(store.root(), kPrivateDirectory));
  return AppendToFile(store.root() / "invocations.jsonl", DumpJson(entry) + "\n");
}

}  // namespace sensorium::cli
