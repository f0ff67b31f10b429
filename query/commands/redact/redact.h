#ifndef QUERY_COMMANDS_REDACT_REDACT_H_
#define QUERY_COMMANDS_REDACT_REDACT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/enum_names.h"
#include "query/command/parameter.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct RedactedRun {
  enum class Outcome : uint8_t { kRewritten, kModeChanged, kClean, kSkipped, kRefused };

  std::string id;
  Outcome outcome = Outcome::kClean;
  std::vector<std::string> variables = {};
  int64_t values = 0;
  int64_t old_mode = 0;
  std::string refusal = {};
};
SENSORIUM_ENUM_NAMES(RedactedRun::Outcome, {kRewritten, "rewritten"},
                     {kModeChanged, "mode_changed"}, {kClean, "clean"}, {kSkipped, "skipped"},
                     {kRefused, "refused"});

struct RedactAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<RedactedRun> runs;
  int64_t files_swept = 0;
  std::optional<int64_t> old_directory_mode;  // If it is not 0700.
  std::optional<std::string> directory_refusal;
  std::string notice;  // For standard error.
};

struct RedactRequest {
  Signature Describe();
  absl::StatusOr<RedactAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  bool all = false;
  bool dry_run = false;
};

std::string ToText(const RedactAnswer& answer);
void Describe(const RedactAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_REDACT_REDACT_H_
