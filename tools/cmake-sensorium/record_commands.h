// `test`, `run` and `build`.
#ifndef TOOLS_CMAKE_SENSORIUM_RECORD_COMMANDS_H_
#define TOOLS_CMAKE_SENSORIUM_RECORD_COMMANDS_H_

#include "tools/cmake-sensorium/options.h"

namespace sensorium::driver {

// Returns the driver's exit status.
int RecordCommand(const Options& options);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_RECORD_COMMANDS_H_
