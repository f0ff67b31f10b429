// What the driver says last: a few lines, however many processes were recorded.
#pragma once

#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/converter.h"

namespace sensorium::driver {

// The totals, the failures with their run ids, warnings, and the command to ask next.
std::vector<std::string> ClosingLines(const convert::ConversionReport& report);

}  // namespace sensorium::driver
