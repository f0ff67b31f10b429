// Memory that is readable without asking the kernel, which would be half of a stored event's cost:
// the main thread's stack, the brk heap, and what the loader mapped at the start. That holds until
// the program takes read access from any page.
#pragma once

#include <cstdint>

namespace sensorium::rt {

// Call it before `main`, once the fault handler is in place.
void FindLastingMemory();
bool IsLastingMemory(uint64_t address);

}  // namespace sensorium::rt
