// Gives a test's command to `sensorium explain` or `whatif`, in place of running it.
#pragma once

#include "tools/cmake-sensorium/launcher/launch.h"

namespace sensorium::driver {

// If this is the test that is wanted, returns true once its experiments are over.
bool HandOverIfWanted(const LaunchRequest& request);

}  // namespace sensorium::driver
