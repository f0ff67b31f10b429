// A script that starts one process for each example judges them itself, and all may exit with 0.
#pragma once

#include <map>
#include <string>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// The processes that the script's report is about, by their indexes, each with the report's name
// for it or an empty one. None if it cannot be told.
std::map<size_t, std::string> FindQuotedProcesses(const Launch& launch);

}  // namespace sensorium::convert
