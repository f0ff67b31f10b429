// Stands in for libc's ways to start a thread or a program: a thread learns who started it, and a
// program is recorded even if its parent gives it an environment of its own.
#pragma once

namespace sensorium::rt {

// Looks up libc's own functions now, since that is not safe after a fork.
void FindSpawnFunctions();

}  // namespace sensorium::rt
