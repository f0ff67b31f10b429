// Each process needs some room however little of it is stored, so enough passing ones would leave
// none for a failure. They then go without a trace.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// Those that no failure can need, in the order in which they are to go. A launch may be unfinished.
std::vector<const Process*> DroppableProcesses(std::span<const Launch> launches);

// Deletes spools until all fit in `max_bytes` with a trace of `smallest_trace` each, and leave room
// for the evidence of any failure. Returns how many traces that costs.
uint64_t DropProcessesToFit(std::span<const Launch> launches, int64_t max_bytes,
                            int64_t smallest_trace);

}  // namespace sensorium::convert
