// A script that starts one process for each example judges them itself, and all may exit with 0.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_RETENTION_QUOTED_PROCESSES_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_RETENTION_QUOTED_PROCESSES_H_

#include <set>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// The processes that the script's report is about, by their indexes. None if it cannot be told.
std::set<size_t> FindQuotedProcesses(const Launch& launch);

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_RETENTION_QUOTED_PROCESSES_H_
