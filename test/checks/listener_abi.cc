// The listeners are compiled in users' builds, without rt/abi, so they declare the runtime's
// functions again. Two declarations of one C function that differ do not compile.
#include "clang-plugin/listeners/runtime.h"
#include "rt/abi/listener_support.h"
#include "rt/abi/probes.h"

namespace sensorium::abi {

static_assert(__sensorium_passed == static_cast<int>(Verdict::kPassed));
static_assert(__sensorium_failed == static_cast<int>(Verdict::kFailed));
static_assert(__sensorium_skipped == static_cast<int>(Verdict::kSkipped));

}  // namespace sensorium::abi
