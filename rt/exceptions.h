// Raises, catches, and frames that an exception leaves.
#pragma once

#include <cstdint>

#include "rt/thread.h"

namespace sensorium::rt {

// For std::terminate: describes the exception being handled and returns its serial, or 0.
uint32_t DescribeCurrentException(Recorder& recorder);

}  // namespace sensorium::rt
