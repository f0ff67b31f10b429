// A script that starts one process for each example judges them itself, and all may exit with 0.
#pragma once

#include <set>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// The processes that the script's report is about, by their indexes. None if it cannot be told.
std::set<size_t> FindQuotedProcesses(const Launch& launch);

}  // namespace sensorium::convert
