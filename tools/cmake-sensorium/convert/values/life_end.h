#pragma once

#include <cstdint>

#include "tools/cmake-sensorium/convert/spool/plans.h"

namespace sensorium::convert {

// The stored call in which a block was freed or an object destroyed, or whose variable it was.
struct LifeEnd {
  const Code* code = nullptr;  // Null if it is not known.
  int64_t frame = 0;
  uint32_t line = 0;
  bool is_end_of_frame = false;
};

}  // namespace sensorium::convert
