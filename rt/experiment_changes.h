// Makes an experiment's one change, or in a survey notes what could be changed. Call these only if
// there is an experiment.
#pragma once

#include <cstdint>

#include "rt/abi/experiment.h"

namespace sensorium::rt {

// What __sensorium_point returns.
uint64_t ReachInExperiment(abi::Point& point, uint64_t word);

// Whether this allocation is to be zeroed, or this free left out.
bool ChangesHeap(abi::Change change);

}  // namespace sensorium::rt
