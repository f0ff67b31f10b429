// The probes at a function's entry and exit, for the calls that its journal does not take.
#include "rt/abi/probes.h"

#include "rt/pool.h"
#include "rt/shared_memory_child.h"
#include "rt/stack.h"
#include "rt/steps.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

// A signal handler may have written its own top since, which is then far off or below `low`.
abi::StackExtent ExtentOf(const abi::Site& site, uint64_t low) {
  constexpr uint64_t kLargestFrame = 1 << 30;
  const uint64_t size = t_local.stack_top - low;
  if (site.stack_use == abi::StackUse::kUnknown || size > kLargestFrame)
    return {low, 0, abi::StackUse::kUnknown, {}};
  return {low, static_cast<uint32_t>(size), site.stack_use, {}};
}

void Leave(abi::Activation activation, abi::Ending ending, uint64_t result) {
  if (activation.token == 0) return;
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  const abi::Frame* innermost = recorder->thread->top;
  const abi::Frame* frame = MakeInnermost(*recorder, activation, abi::Ending::kUnrecorded, 0);
  if (frame == nullptr) return;
  // The frames above it may be a fiber's, which goes on without them.
  if (frame != innermost) CountLoss(abi::kFramesOutOfOrder);
  CloseInnermost(*recorder, ending, result);
}

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

bool __sensorium_is_on = false;

abi::Activation __sensorium_enter(abi::Site* site, uint64_t word0, uint64_t word1, uint64_t word2,
                                  uint64_t word3, uint64_t word4) {
  const bool interrupted_probe = t_local.gate == kBusyGate;
  const Probe probe;
  if (Recorder* recorder = probe.recorder()) {
    recorder->entered = ExtentOf(*site, Address(__builtin_dwarf_cfa()));
    if (PushCall(*recorder, site, {word0, word1, word2, word3, word4}))
      return InnermostActivation(*recorder->thread);
  }
  if (Epoch() != 0) {
    CountLoss(t_is_lent           ? abi::kCallsInVforkChild
              : interrupted_probe ? abi::kCallsInsideProbes
                                  : abi::kCallsWithoutRoom);
  }
  return UnrecordedActivation();
}

void __sensorium_return(uint32_t* line, uint64_t token, uint64_t result) {
  Leave({line, token}, abi::Ending::kReturn, result);
}

void __sensorium_tail_call(uint32_t* line, uint64_t token) {
  Leave({line, token}, abi::Ending::kReturnUnseen, 0);
}

abi::Activation __sensorium_innermost() {
  const Probe probe;
  if (probe.recorder() == nullptr) return {nullptr, 0};
  return InnermostActivation(*probe.recorder()->thread);
}

void __sensorium_landed(uint32_t* line, uint64_t token) {
  if (line == nullptr) return;
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  recorder->fault = {};
  recorder->memory.Suspend();
  if (token == 0) {
    CloseFramesDeeperThan(*recorder, 0, abi::Ending::kLongjmp, 0);
  } else {
    MakeInnermost(*recorder, {line, token}, abi::Ending::kLongjmp, 0);
  }
  EndApartFrom(*recorder, recorder->thread->top->call.depth);
}
