// Which functions are not as they were when a test last passed.

#pragma once

#include <cstdint>
#include <map>

#include "query/model/recording.h"

namespace sensorium::query {

enum class Edit : uint8_t {
  kInFile,    // It is as it was, or was not called then, but its file has changed.
  kFunction,  // Its own text has.
};

// By the code ids of `failing`.
std::map<int64_t, Edit> FindEdits(Recording& failing, Recording& passing);

}  // namespace sensorium::query
