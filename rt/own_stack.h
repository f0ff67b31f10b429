// The frequent probes do their slow work on a stack of the runtime's. On the program's they would
// overwrite what earlier calls left there, and more of it for a stored call than for a counted one.
// A test that reads a variable before setting it would then end differently from one kind of run to
// the next. A fiber's small stack is spared their frames too.
//
// The awkward case is a signal meanwhile. Its handler may need the program's stack, so it is taken
// back there (CallOnProgramStack). The runtime's stack stays taken until that probe ends, which
// after a longjmp is never. Other probes then work where they are.
#pragma once

#include <cstdint>

#include "rt/arch/x86_64.h"

namespace sensorium::rt {

inline constexpr size_t kOwnStackBytes = 128 << 10;

extern constinit thread_local arch::SecondStack t_own_stack __asm__("sensorium_own_stack")
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

// The program's stack is in use from here up.
uint64_t ProgramStackEnd();

void CallOnProgramStack(void (*function)(void*), void* argument);
template <typename Function>
void CallOnProgramStack(Function function) {
  CallOnProgramStack([](void* argument) { (*static_cast<Function*>(argument))(); }, &function);
}

}  // namespace sensorium::rt

// Begins the definition of a function that runs on the runtime's stack if that is free. Its
// parameters must fit in six words.
#define SENSORIUM_ON_OWN_STACK(Result, Name, ...)                                             \
  Result Name(__VA_ARGS__) __asm__("sensorium_" #Name) __attribute__((visibility("hidden"))); \
  Result Name##Body(__VA_ARGS__) __asm__("sensorium_" #Name "Body");                          \
  SENSORIUM_SECOND_STACK_CALL("sensorium_" #Name, "sensorium_" #Name "Body",                  \
                              "sensorium_own_stack");                                         \
  __attribute__((used)) Result Name##Body(__VA_ARGS__)
