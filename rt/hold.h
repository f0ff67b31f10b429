// Lets another process read the spool of a running program. The reader sets Header::hold, and each
// thread waits when it next takes a Probe, so that what it overwrites stands still.
#pragma once

#include "rt/pool.h"
#include "rt/system.h"

namespace sensorium::rt {

void WaitOutHold();

// Call it with the gate free, so that a signal handler's calls are still recorded meanwhile.
inline void WaitIfHeld() {
  if (Atomic(g_header->hold).load(std::memory_order_relaxed) != 0) [[unlikely]]
    WaitOutHold();
}

}  // namespace sensorium::rt
