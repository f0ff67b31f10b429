// Gives the view to a program that no library can be preloaded into, by stopping it at each system
// call and changing the paths.
#pragma once

namespace sensorium::view {

// Has this process traced, through its next exec, by a new one that is not its child. So the
// program keeps its process id, its parent and its signals. False if ptrace is not allowed.
bool StartTracer();

}  // namespace sensorium::view
