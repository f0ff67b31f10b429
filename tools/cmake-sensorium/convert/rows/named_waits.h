// What the threads of a killed or running process waited for, with the locks' names.
#pragma once

#include <string>
#include <vector>

#include "query/trace/run_meta.h"
#include "tools/cmake-sensorium/convert/rows/event_log.h"

namespace sensorium::convert {

// Empty for a process that ended of its own accord.
std::vector<trace::ThreadWait> NamedWaits(const EventLog& log, const std::string& symbolizer);

}  // namespace sensorium::convert
