// Deleting old traces.

#ifndef QUERY_COMMANDS_GC_GC_H_
#define QUERY_COMMANDS_GC_GC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct CollectedRun {
  std::string id;
  int64_t bytes = 0;
  std::string rule;                         // The flag that chose it, with its value.
  std::optional<std::string> problem = {};  // Why it is still there.
};

struct GcAnswer {
  ExitStatus status = ExitStatus::kYes;
  bool dry_run = false;
  std::vector<CollectedRun> collected;  // In the order of their deletion.
  int64_t kept = 0;
  int64_t kept_bytes = 0;
  int64_t pinned = 0;
  bool is_still_too_large = false;
};

struct GcRequest {
  Signature Describe();
  absl::StatusOr<GcAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> older_than;
  std::optional<int64_t> keep;
  std::optional<std::string> max_bytes;
  bool dry_run = false;
};

std::string ToText(const GcAnswer& answer);
void Describe(const GcAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_GC_GC_H_
