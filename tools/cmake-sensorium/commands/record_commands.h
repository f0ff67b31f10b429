// `test`, `run`, `build` and `exec`.
#pragma once

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

// Each returns the driver's exit status.
int RecordCommand(const Options& options);
int ExecCommand(const Options& options);

}  // namespace sensorium::driver
