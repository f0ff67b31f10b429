// The tables that describe all calls, stored or not: functions, counts, tasks, threads and
// fingerprints.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/rows/count_tables.h"
#include "tools/cmake-sensorium/convert/rows/event_log.h"

namespace sensorium::convert {

struct Totals {
  uint64_t calls = 0;
  uint64_t stored = 0;
  std::map<int64_t, CallCount> by_code;
  std::vector<std::string> live_threads;
  std::string ways_digest;
};

// Once every event is written. `calls` is each thread's.
Totals WriteSummaryTables(EventLog& log, const std::vector<uint64_t>& calls);

}  // namespace sensorium::convert
