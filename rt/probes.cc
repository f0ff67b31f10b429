// The probes at a function's entry and exit. Each tries the journal first.
#include "rt/abi/probes.h"

#include "rt/journal_entries.h"
#include "rt/own_stack.h"
#include "rt/pool.h"
#include "rt/shared_memory_child.h"
#include "rt/stack.h"
#include "rt/steps.h"
#include "rt/thread.h"

// No frame may lie between a traced function and EnterWithFrame. GCC needs no telling.
#if __has_cpp_attribute(clang::musttail)
#define SENSORIUM_TAIL [[clang::musttail]]
#else
#define SENSORIUM_TAIL
#endif

namespace sensorium::rt {
namespace {

using arch::StackLink;

abi::StackExtent ExtentOf(const abi::Site& site, const StackLink& probe) {
  constexpr uint64_t kLargestFrame = 1 << 30;
  const uint64_t low = Address(&probe + 1);
  const uint64_t size = Address(probe.caller) + offsetof(StackLink, return_address) - low;
  if (site.stack_use == abi::StackUse::kUnknown || size > kLargestFrame)
    return {low, 0, abi::StackUse::kUnknown, {}};
  return {low, static_cast<uint32_t>(size), site.stack_use, {}};
}

}  // namespace

SENSORIUM_ON_OWN_STACK(abi::Activation, EnterWithFrame, abi::Site* site, uint64_t word0,
                       uint64_t word1, uint64_t word2, uint64_t word3, uint64_t word4) {
  if (StartCounting(site)) {
    const abi::Activation written = WriteEntry(*site, word0, word1, word2, word3, word4);
    if (written.token != 0) return written;
  }
  const bool interrupted_probe = t_local.gate == kBusyGate;
  const Probe probe;
  if (Recorder* recorder = probe.recorder()) {
    recorder->entered =
        ExtentOf(*site, *static_cast<StackLink*>(__builtin_frame_address(0))->caller);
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

SENSORIUM_ON_OWN_STACK(void, Leave, abi::Activation activation, uint64_t result,
                       abi::Ending ending) {
  if (activation.token == 0) return;
  // The handler may have switched to this fiber, and may switch back.
  const Probe probe(t_local.has_waiting_probe ? Probe::Entry::kIfIdle : Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  const abi::Frame* innermost = recorder->thread->top;
  const abi::Frame* frame = MakeInnermost(*recorder, activation, abi::Ending::kUnrecorded, 0);
  if (frame == nullptr) return;
  // The frames above it may be a fiber's, which goes on without them.
  if (frame != innermost) CountLoss(abi::kFramesOutOfOrder);
  CloseInnermost(*recorder, ending, result);
}

namespace {

template <typename... Word>
__attribute__((noinline)) abi::Activation EnterWithAllWords(abi::Site* site, Word... words) {
  const Words all = {words...};
  return EnterWithFrame(site, all.at[0], all.at[1], all.at[2], all.at[3], all.at[4]);
}

template <typename... Word>
__attribute__((always_inline)) inline abi::Activation Enter(abi::Site* site, Word... words) {
  if (const abi::Activation written = WriteEntry(*site, words...); written.token != 0) [[likely]]
    return written;
  SENSORIUM_TAIL return EnterWithAllWords(site, words...);
}

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

bool __sensorium_is_on = false;
constinit thread_local uint32_t __sensorium_unrecorded_line = 0;

abi::Activation __sensorium_enter0(abi::Site* site) { SENSORIUM_TAIL return Enter(site); }

abi::Activation __sensorium_enter1(abi::Site* site, uint64_t word0) {
  SENSORIUM_TAIL return Enter(site, word0);
}

abi::Activation __sensorium_enter2(abi::Site* site, uint64_t word0, uint64_t word1) {
  SENSORIUM_TAIL return Enter(site, word0, word1);
}

abi::Activation __sensorium_enter3(abi::Site* site, uint64_t word0, uint64_t word1,
                                   uint64_t word2) {
  SENSORIUM_TAIL return Enter(site, word0, word1, word2);
}

abi::Activation __sensorium_enter4(abi::Site* site, uint64_t word0, uint64_t word1, uint64_t word2,
                                   uint64_t word3) {
  SENSORIUM_TAIL return Enter(site, word0, word1, word2, word3);
}

abi::Activation __sensorium_enter5(abi::Site* site, uint64_t word0, uint64_t word1, uint64_t word2,
                                   uint64_t word3, uint64_t word4) {
  SENSORIUM_TAIL return Enter(site, word0, word1, word2, word3, word4);
}

void __sensorium_return(uint32_t* line, uint64_t token, uint64_t result) {
  if (!WriteResult({line, token}, result)) [[unlikely]]
    Leave({line, token}, result, abi::Ending::kReturn);
}

void __sensorium_tail_call(uint32_t* line, uint64_t token) {
  Leave({line, token}, 0, abi::Ending::kReturnUnseen);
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
