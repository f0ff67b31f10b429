// How often each function was called: in each case, and by each caller.
#pragma once

#include <cstdint>
#include <map>

#include "tools/cmake-sensorium/convert/rows/event_log.h"

namespace sensorium::convert {

struct CallCount {
  uint64_t calls = 0;
  uint64_t stored = 0;
};

// Returns the sums for each code.
std::map<int64_t, CallCount> WriteCounts(EventLog& log);

}  // namespace sensorium::convert
