// Gives a forked child a spool of its own, in which the frames that it inherits are open.
#ifndef RT_FORK_H_
#define RT_FORK_H_

namespace sensorium::rt {

void WatchForks();

// libc's `fork` calls these itself. Any other way of copying the process must.
void BeforeFork();
void AfterFork();
void InForkedChild();

}  // namespace sensorium::rt

#endif  // RT_FORK_H_
