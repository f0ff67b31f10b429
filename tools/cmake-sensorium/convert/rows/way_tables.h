// Which functions each case entered, and which way their conditions went.
#pragma once

#include "tools/cmake-sensorium/convert/rows/event_log.h"

namespace sensorium::convert {

// Once every failure is written. Returns a digest of the ways, their places and the verdicts.
std::string WriteWays(EventLog& log);

}  // namespace sensorium::convert
