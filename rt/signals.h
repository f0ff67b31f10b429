// Sees fatal signals without the program seeing a change. The kernel is given one handler of the
// runtime's; the program's dispositions are kept in a table, which sigaction and signal read and
// write in the kernel's place.
#pragma once

#include "rt/thread.h"

namespace sensorium::rt {

// Does nothing where libc's sigaction comes before the runtime's, as in a library that a plain
// program loads: the program would see the handlers.
void WatchSignals();
bool WatchesSignals();

// An alternate stack, to outlive a stack overflow, for a thread that has none.
void LendSignalStack(Recorder& recorder);
// False if the thread is running on it.
bool TakeBackSignalStack(Recorder& recorder);

}  // namespace sensorium::rt
