// `flags`: the probes, for a build that is not CMake's.
#ifndef TOOLS_CMAKE_SENSORIUM_COMMANDS_FLAGS_COMMAND_H_
#define TOOLS_CMAKE_SENSORIUM_COMMANDS_FLAGS_COMMAND_H_

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

int FlagsCommand(const Options& options);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_COMMANDS_FLAGS_COMMAND_H_
