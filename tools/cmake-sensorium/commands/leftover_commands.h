// `convert` and `clean`: the commands for what earlier ones left behind. Each returns the driver's
// exit status, and leaves alone an invocation whose driver is still running.
#ifndef TOOLS_CMAKE_SENSORIUM_COMMANDS_LEFTOVER_COMMANDS_H_
#define TOOLS_CMAKE_SENSORIUM_COMMANDS_LEFTOVER_COMMANDS_H_

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

int ConvertCommand(const Options& options);
int CleanCommand(const Options& options);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_COMMANDS_LEFTOVER_COMMANDS_H_
