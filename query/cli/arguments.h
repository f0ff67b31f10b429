#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"

namespace sensorium::cli {

struct ParsedArguments {
  std::optional<size_t> command;  // Its index. Absent if only `text` was asked for.
  std::string text;               // The help or the version.
  bool wants_schema = false;
};

// Finds which command `arguments` names and fills in that signature's parameters.
absl::StatusOr<ParsedArguments> ParseArguments(const std::vector<std::string>& arguments,
                                               const std::vector<query::Signature>& signatures);

}  // namespace sensorium::cli
