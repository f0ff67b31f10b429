// Reads C++ exceptions by the Itanium ABI's layout, under libstdc++ and libc++abi, without linking
// to either.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rt/memory_reader.h"

namespace sensorium::rt {

// The thrown object behind an _Unwind_Exception, or null if it is not a C++ exception.
char* ThrownObject(const void* unwinder_object);
const void* UnwinderObjectOf(const char* thrown);
// Valid once the throw has begun.
const void* TypeOf(const char* thrown);
// Four bytes of the exception's header that both libraries zero and never use. They make an
// identity that lasts exactly as long as the object, which its address does not.
uint32_t& SerialOf(char* thrown);
// How many exception_ptrs and throws hold the object.
uint32_t ReferencesTo(const char* thrown);
// The object that the calling thread is handling, or null.
char* CurrentThrownObject(MemoryReader& memory);

const char* MangledName(const void* type);

struct Message {
  uint64_t address = 0;  // In the exception's own storage; 0 if it holds none.
  bool is_whole = true;  // Otherwise its what() may say more.
};
Message MessageOf(MemoryReader& memory, const char* thrown, const void* type);

}  // namespace sensorium::rt
