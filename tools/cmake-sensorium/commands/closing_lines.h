// What the driver says last: a few lines, however many processes were recorded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/converter.h"

namespace sensorium::driver {

// The totals, the failures with their run ids, warnings, and the command to ask next.
std::vector<std::string> ClosingLines(const convert::ConversionReport& report);

// A line about the store's size and how to shrink it, once it is large.
std::optional<std::string> LargeStoreLine(uint64_t bytes);

// What `sensorium gc` answered, without its line for each deleted trace.
std::vector<std::string> StoreLimitLines(const std::string& answer);

}  // namespace sensorium::driver
