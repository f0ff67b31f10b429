// SENSORIUM_DCHECK(condition) states an invariant: something that only a fault in this code can
// make false. A damaged spool or trace is no such thing, and gets a loss or an error instead.
//
// The condition is evaluated only if SENSORIUM_CHECK_INVARIANTS is 1, as it is under ctest and the
// fuzzers. So the tests run the binaries that users get, who pay for one test of a flag.
#pragma once

#define SENSORIUM_DCHECK(...)                                             \
  (__builtin_expect(::sensorium::kChecksInvariants, 0) && !(__VA_ARGS__)  \
       ? ::sensorium::AbortForInvariant(__FILE__, __LINE__, #__VA_ARGS__) \
       : void())

namespace sensorium {

extern const bool kChecksInvariants;

[[noreturn]] void AbortForInvariant(const char* file, int line, const char* condition);

}  // namespace sensorium
