// The checks of the options that the parser cannot make.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

inline constexpr char kSeeHelp[] =
    "See `cmake-sensorium --help` and `cmake-sensorium COMMAND --help`.";

// Values that are still text after parsing.
struct RawValues {
  std::vector<std::string> definitions;
  std::string tier = "call";
  std::string retain = "auto";
  std::string max_bytes = "4G";
};

// Checks each value by itself, and reads `raw` into `options`. It can be repeated.
absl::Status CheckValues(const RawValues& raw, Options& options);

absl::Status CheckCombination(const Options& options);

// Reads the value of --max-bytes.
absl::StatusOr<uint64_t> ParseMaxBytes(const std::string& text);

}  // namespace sensorium::driver
