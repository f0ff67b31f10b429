// Gives a forked child a spool of its own, in which the frames that it inherits are open.
#pragma once

namespace sensorium::rt {

void WatchForks();

// libc's `fork` calls these itself. Any other way of copying the process must.
void BeforeFork();
void AfterFork();
void InForkedChild();

}  // namespace sensorium::rt
