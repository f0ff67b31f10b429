// Sees the heap change, by standing in for glibc's allocator or through a sanitizer's hooks.
//
// Another allocator may hand out memory by ways of its own, and a block that was seen freed could
// then be in use. So it is left alone, and the trace says that the heap was not seen.
#pragma once

namespace sensorium::rt {

// Call it before `main`, recording or not.
void FindAllocator();
// Once the spool is there.
void WatchHeap();

}  // namespace sensorium::rt
