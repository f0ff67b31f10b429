// A failed case that was only counted is run again with its whole test. This says which those are,
// and whether the second run can stand in for the first.
#pragma once

#include <vector>

#include "rt/abi/control.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// Whether a second run would store more of one of its failed cases.
bool NeedsRerun(const Process& process);
// All of them, since no row of the first run would be used.
std::vector<abi::FailedCase> FailedCasesOf(const Process& process);

// Gives each such process the spool of its second run, if that did the same.
void AdoptRerun(Launch& launch);

}  // namespace sensorium::convert
