// Applies the final cut to the processes of launches.
#pragma once

#include <span>
#include <vector>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

std::vector<CutUnit*> UnitsOf(std::span<Launch> launches);

// Once the units have their results.
void MarkOnlyCounted(Launch& launch, Retain retain);

// Does both, for all of an invocation's.
void CutLaunches(std::span<Launch> launches, Retain retain);

}  // namespace sensorium::convert
