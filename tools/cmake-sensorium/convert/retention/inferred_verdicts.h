// Verdicts for the cases that no framework judged, from the signs that their checks left.
#pragma once

#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// Under a harness that forks for each test, the child has the failure, whatever its exit status.
void BlameForkedCases(Launch& launch);

// Once it is known whether the process failed. Leaves in its outline only the signs that are
// failures.
void JudgeInferredCases(Process& process);

// What its cases were inferred from, in words for a user.
std::vector<std::string> CaseSourcesOf(const Process& process);

}  // namespace sensorium::convert
