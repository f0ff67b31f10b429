// Gives a forked child a spool of its own, in which the frames that it inherits are open.
#ifndef RT_FORK_H_
#define RT_FORK_H_

namespace sensorium::rt {

void WatchForks();

}  // namespace sensorium::rt

#endif  // RT_FORK_H_
