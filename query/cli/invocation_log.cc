#include "query/cli/invocation_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string_view>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "query/base/error_kinds.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::cli {
namespace {

using Json = nlohmann::ordered_json;

// One write, so that lines from commands running side by side never mix.
absl::Status AppendTo(const std::string& path, const std::string& line) {
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  const ssize_t written = write(descriptor, line.data(), line.size());
  const int cause = written < 0 ? errno : ENOSPC;
  close(descriptor);
  return written == std::ssize(line) ? absl::OkStatus() : absl::ErrnoToStatus(cause, path);
}

}  // namespace

bool LogsAreDisabled() {
  const char* setting = std::getenv("SENSORIUM_NO_INVOCATION_LOG");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

absl::Status LogInvocation(const trace::Store& store, const std::vector<std::string>& arguments,
                           int exit_status, const absl::Status& outcome) {
  if (LogsAreDisabled()) return absl::OkStatus();
  const std::optional<std::string> error = trace::ErrorKind(outcome);
  const Json entry = {
      {"utc", absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone())},
      // Searching for a secret, to check that it was withheld, must not put it in the store.
      {"argv", trace::RedactedForLog(arguments)},
      {"exit", exit_status},
      {"error", error ? Json(*error) : Json()}};
  if (absl::Status status = trace::CreatePrivateDirectories(store.root()); !status.ok()) {
    return status;
  }
  return AppendTo(store.root() / "invocations.jsonl",
                  entry.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace sensorium::cli
