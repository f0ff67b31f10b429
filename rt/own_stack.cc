#include "rt/own_stack.h"

#include "rt/system.h"

SENSORIUM_CALL_ON_STACK("sensorium_call_on_stack");

namespace sensorium::rt {

constinit thread_local arch::SecondStack t_own_stack = {};

void CallOnStack(void* argument, void (*function)(void*),
                 const void* top) __asm__("sensorium_call_on_stack")
    __attribute__((visibility("hidden")));

namespace {

struct Detour {
  void (*function)(void*);
  void* argument;
  const char* used;  // Of the runtime's stack.
  size_t size;
};

bool IsOnOwnStack(const void* place) {
  return t_own_stack.first_end != nullptr &&
         Address(t_own_stack.top) - Address(place) < kOwnStackBytes;
}

// A garbage collector's handler looks on the stack for the registers that were saved before it.
void TakeDetour(void* argument) {
  const Detour& detour = *static_cast<Detour*>(argument);
  void* copy = __builtin_alloca(detour.size);
  Copy(copy, detour.used, detour.size);
  __asm__ volatile("" : : "r"(copy) : "memory");
  detour.function(detour.argument);
}

}  // namespace

uint64_t ProgramStackEnd() {
  const void* here = __builtin_frame_address(0);
  return Address(IsOnOwnStack(here) ? t_own_stack.first_end : here);
}

void CallOnProgramStack(void (*function)(void*), void* argument) {
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  if (!IsOnOwnStack(here)) return function(argument);
  Detour detour = {function, argument, here, static_cast<size_t>(t_own_stack.top - here)};
  CallOnStack(&detour, TakeDetour, t_own_stack.first_end);
}

}  // namespace sensorium::rt
