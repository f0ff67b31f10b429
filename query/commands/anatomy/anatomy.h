#ifndef QUERY_COMMANDS_ANATOMY_ANATOMY_H_
#define QUERY_COMMANDS_ANATOMY_ANATOMY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/anatomy/process_anatomy.h"

namespace sensorium::query {

struct AnatomyAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<std::string> invocations;  // Those that were asked about as a whole.
  bool is_live = false;
  std::vector<ProcessAnatomy> processes;  // Each before those that it started.
  int64_t processes_not_listed = 0;
  std::optional<std::string> continuation;
};

struct AnatomyRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<AnatomyAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  int64_t limit = kDefaultLimit;
};

std::string ToText(const AnatomyAnswer& answer);
void Describe(const AnatomyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_ANATOMY_ANATOMY_H_
