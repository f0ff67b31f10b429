// The command's processes. The guard adopts their orphans, so they are exactly its descendants.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <vector>

#include "query/protection/guard/system.h"

namespace sensorium::guard {

Failure AdoptOrphans();

// It stops looking once it has more than `enough`.
std::vector<pid_t> OwnProcesses(size_t enough);
// `id` may be a thread's.
bool IsOwnProcess(pid_t id);
bool IsOwnGroup(pid_t group);

// Returns when none is left.
void KillOwnProcesses();

}  // namespace sensorium::guard
