#pragma once

#include <memory>
#include <vector>

#include "query/command/command.h"

namespace sensorium::query {

// Each with its defaults.
std::vector<std::unique_ptr<Command>> AllCommands();

}  // namespace sensorium::query
