// The calls that the pass and the test-framework listeners put into a program, and the data that
// they pass.
#pragma once

#include <cstdint>

#include "rt/abi/accesses.h"
#include "rt/abi/checks.h"
#include "rt/abi/plan.h"
#include "rt/abi/points.h"
#include "rt/abi/spool.h"
#include "rt/abi/statements.h"

namespace sensorium::abi {

// One for each translation unit, writable, followed by its type table.
struct Module {
  uint32_t id;  // 0 until its first use.
  uint32_t table_size;

  const char* table() const { return reinterpret_cast<const char*>(this + 1); }
};

// One for each traced function in each translation unit, writable, followed by its Function.
struct Site {
  uint32_t id;  // 0 until its first call.
  TestRole role;
  StackUse stack_use;
  uint8_t unused;
  uint64_t hash;          // Of the qualified name.
  int64_t module_offset;  // From this Site, which spares the loader a relocation.

  Module* module() {
    return reinterpret_cast<Module*>(reinterpret_cast<char*>(this) + module_offset);
  }
  const Function& function() const { return *reinterpret_cast<const Function*>(this + 1); }
};

// A function's hold on its call.
struct Activation {
  uint32_t* line;  // Where it says how far it has come: its Thread's, if the call is recorded.
  uint64_t token;  // See journal.h.
};

// In optimised code a frame this deep gives way to its tail call, as it would have at any depth
// without probes. One that is less deep stays, so that its result is recorded.
inline constexpr uint32_t kTailCallDepth = 1000;

// Lives in a coroutine's own frame, zeroed at entry.
struct Suspension {
  uint64_t origin_number;
  uint32_t origin_thread;
  uint32_t suspended;
};

}  // namespace sensorium::abi

// NOLINTBEGIN(bugprone-reserved-identifier): these names must not collide with a program's.
#pragma GCC visibility push(default)
extern "C" {

// While this is false, a function has no probe at its entry and return.
extern bool __sensorium_is_on;
// Where a call that is not recorded says how far it has come.
extern constinit thread_local uint32_t __sensorium_unrecorded_line;

// Defined by each module with such functions, whose frames grow more than others.
extern const char __sensorium_optimised_frames __attribute__((weak));
extern const char __sensorium_focused_frames __attribute__((weak));

// Each word is an argument or its address (Slot). With more than kWords arguments, the last word
// points at the rest. A function whose StackUse is known must have a frame pointer.
sensorium::abi::Activation __sensorium_enter0(sensorium::abi::Site* site);
sensorium::abi::Activation __sensorium_enter1(sensorium::abi::Site* site, uint64_t word0);
sensorium::abi::Activation __sensorium_enter2(sensorium::abi::Site* site, uint64_t word0,
                                              uint64_t word1);
sensorium::abi::Activation __sensorium_enter3(sensorium::abi::Site* site, uint64_t word0,
                                              uint64_t word1, uint64_t word2);
sensorium::abi::Activation __sensorium_enter4(sensorium::abi::Site* site, uint64_t word0,
                                              uint64_t word1, uint64_t word2, uint64_t word3);
sensorium::abi::Activation __sensorium_enter5(sensorium::abi::Site* site, uint64_t word0,
                                              uint64_t word1, uint64_t word2, uint64_t word3,
                                              uint64_t word4);
void __sensorium_return(uint32_t* line, uint64_t token, uint64_t result);
// Before a call that is made as a tail call, whose result this function never sees.
void __sensorium_tail_call(uint32_t* line, uint64_t token);

// Before and after a call that may return twice, in untraced functions too.
sensorium::abi::Activation __sensorium_innermost();
void __sensorium_landed(uint32_t* line, uint64_t token);

void __sensorium_throw(uint32_t* line, uint64_t token, void* object, void* type);
void __sensorium_rethrow(uint32_t* line, uint64_t token);
// `exception` is the landing pad's _Unwind_Exception.
void __sensorium_pad(uint32_t* line, uint64_t token, void* exception);
void __sensorium_catch(uint32_t* line, uint64_t token, void* exception, uint32_t handler);
void __sensorium_end_catch(uint32_t* line, uint64_t token);
void __sensorium_unwind(uint32_t* line, uint64_t token, void* exception);

// Before UndefinedBehaviorSanitizer reports, since it will not say afterwards what it found.
void __sensorium_undefined(const char* kind);

// A coroutine gets a new frame at each resumption, so it asks for the present one.
sensorium::abi::Activation __sensorium_running(sensorium::abi::Site* site);
void __sensorium_yield(sensorium::abi::Site* site, sensorium::abi::Suspension* state,
                       const char* awaiting);
void __sensorium_resume(sensorium::abi::Site* site, sensorium::abi::Suspension* state,
                        uint32_t line);
void __sensorium_abandon(sensorium::abi::Site* site, sensorium::abi::Suspension* state,
                         uint32_t line);

// In a focused function: after its entry; when an index or a place must be read before the end of
// its statement; and at that end.
void __sensorium_focus(uint32_t* line, uint64_t token, sensorium::abi::FocusState* state);
void __sensorium_value(uint32_t* line, uint64_t token, sensorium::abi::FocusState* state,
                       uint32_t cell, uint64_t word);
void __sensorium_statement(uint32_t* line, uint64_t token, sensorium::abi::FocusState* state,
                           uint32_t index, uint64_t outcome);
// At each step of a focused function and of the library code that it calls.
void __sensorium_access(sensorium::abi::AccessStep* step, uint64_t address, uint64_t value);
void __sensorium_access_range(sensorium::abi::AccessStep* step, uint64_t address, uint64_t source,
                              uint64_t size);

// Around what runs only once, in untraced functions too.
void __sensorium_initialising(const char* site);
void __sensorium_initialised(const char* site);

// For listeners. Only the first claim on an `owner` succeeds, and none if nothing is recorded.
int __sensorium_claim(const void* owner);
const char* __sensorium_selected_case();     // The name given to --case, or null.
void __sensorium_case_sought(int is_found);  // Whether this process is going to run that one.
void __sensorium_case_begin(const char* name, const char* file, int line);
void __sensorium_case_fail(const char* file, int line, const char* text);
void __sensorium_case_end(int verdict);  // A Verdict.
// The running case passes if it ends the process by `signal`, or if that is 0 with `status`.
void __sensorium_case_expect_end(int signal, int status);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
