// `test`, `run`, `build` and `exec`.
#ifndef TOOLS_CMAKE_SENSORIUM_COMMANDS_RECORD_COMMANDS_H_
#define TOOLS_CMAKE_SENSORIUM_COMMANDS_RECORD_COMMANDS_H_

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

// Each returns the driver's exit status.
int RecordCommand(const Options& options);
int ExecCommand(const Options& options);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_COMMANDS_RECORD_COMMANDS_H_
