// Stands in for libc's ways to wait for a child, to witness how the child ended.
#ifndef RT_WAITS_H_
#define RT_WAITS_H_

namespace sensorium::rt {

void FindWaitFunctions();

}  // namespace sensorium::rt

#endif  // RT_WAITS_H_
