#pragma once

#include <optional>
#include <string>

#include "query/model/recording.h"

namespace sensorium::query {

// What the trace itself says against running its program again, if anything.
std::optional<std::string> ObstacleToRerun(const Recording& recording);

}  // namespace sensorium::query
