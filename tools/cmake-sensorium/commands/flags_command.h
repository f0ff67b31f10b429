// `flags`: the probes, for a build that is not CMake's.
#pragma once

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

int FlagsCommand(const Options& options);

}  // namespace sensorium::driver
