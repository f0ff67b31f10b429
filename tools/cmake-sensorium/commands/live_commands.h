// The commands for programs that are still running. Each returns the driver's exit status.
#pragma once

#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {

// Writes traces into the store, and their run ids to standard output.
int SnapshotCommand(const Options& options);

// Serves `sensorium tail` and `sensorium anatomy` with traces in a temporary directory, which goes
// when standard output is closed. Each look is one line of JSON:
//
//   traces       their paths. With --follow each holds only what is new, and the next look waits
//                until all have been deleted
//   invocations  the ids of those looked at
//   passed_over  the run ids of ended processes that no look will show
//   is_last      whether no other look follows
int LookCommand(const Options& options);

}  // namespace sensorium::driver
