// Stands in for libc's ways to wait for a child, to witness how the child ended.
#pragma once

namespace sensorium::rt {

void FindWaitFunctions();

}  // namespace sensorium::rt
