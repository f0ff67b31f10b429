// Runs each test again that has a failed case which was only counted, so as to store that case.
#pragma once

#include "query/base/files.h"

namespace sensorium::driver {

// From now on a large suite stores few cases. Not during the build, whose programs cannot be run
// again, and leave no trace if they pass.
void ExpectReruns(const fs::path& invocation_dir);

// The tests run under protection and print nothing. Each leaves its spools in its launch's
// kRerunDirectory, for the converter to judge. One that cannot be run again is passed over.
void RerunFailures(const fs::path& invocation_dir);

}  // namespace sensorium::driver
