// `sensorium mcp`: its flags, and the tools that they add up to.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/command/parameter.h"

namespace sensorium::cli {

struct ServeRequest {
  query::Signature Describe();
  // Serves `commands` until stdin ends. It fails only before reading any.
  absl::Status Run(const std::vector<query::Signature>& commands, bool writes_receipts) const;

  bool allow_run = false;
  std::optional<std::string> actions;
  bool ask = false;
  std::optional<std::string> store;
  int64_t max_output = 65536;
  std::optional<std::string> timeout;
  std::optional<std::string> run_timeout;
};

}  // namespace sensorium::cli
