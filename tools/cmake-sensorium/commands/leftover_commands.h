// `convert` and `clean`: the commands for what earlier ones left behind. Each returns the driver's
// exit status, and leaves alone an invocation whose driver is still running.
#pragma once

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

int ConvertCommand(const Options& options);
int CleanCommand(const Options& options);

}  // namespace sensorium::driver
