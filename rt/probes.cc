// The probes at a function's entry and exit: the counted path, and the way off it.
#include "rt/abi/probes.h"

#include "rt/callers.h"
#include "rt/counting.h"
#include "rt/hold.h"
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
  const uint64_t size = __sensorium_no_frame.stack_top - low;
  if (site.stack_use == abi::StackUse::kUnknown || size > kLargestFrame)
    return {low, 0, abi::StackUse::kUnknown, {}};
  return {low, static_cast<uint32_t>(size), site.stack_use, {}};
}

// `stack` is the stack pointer of the function entered.
__attribute__((noinline)) abi::Activation EnterSlowly(abi::Site* site, uint64_t word0,
                                                      uint64_t word1, uint64_t word2,
                                                      uint64_t word3, uint64_t word4, void* stack) {
  const bool interrupted_probe = t_local.gate == kBusyGate;
  const Probe probe;
  Recorder* recorder = probe.recorder();
  abi::Frame* frame = nullptr;
  if (recorder != nullptr) {
    recorder->entered = ExtentOf(*site, Address(stack));
    frame = PushCall(*recorder, site, {word0, word1, word2, word3, word4});
  }
  if (frame != nullptr) return {frame, frame->call.number};
  if (Epoch() != 0) {
    CountLoss(t_is_lent           ? abi::kCallsInVforkChild
              : interrupted_probe ? abi::kCallsInsideProbes
                                  : abi::kCallsWithoutRoom);
  }
  return {&__sensorium_no_frame, 0};
}

__attribute__((noinline)) void LeaveSlowly(abi::Frame* frame, uint64_t number, abi::Ending ending,
                                           uint64_t result) {
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  const bool was_innermost = recorder->thread->top == frame;
  if (!MakeInnermost(*recorder, {frame, number}, abi::Ending::kUnrecorded, 0)) return;
  // The frames above it may be a fiber's, which goes on without them.
  if (!was_innermost) CountLoss(abi::kFramesOutOfOrder);
  CloseInnermost(*recorder, ending, result);
}

__attribute__((noinline)) void TurnRingPage(Recorder& recorder, uint32_t gate) {
  AdvanceRing(recorder);
  InOrder();
  t_local.gate = gate;
  WaitIfHeld();
}

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

bool __sensorium_is_on = false;
constinit thread_local abi::Frame __sensorium_no_frame = {};

abi::Activation __sensorium_enter(abi::Site* site, uint64_t word0, uint64_t word1, uint64_t word2,
                                  uint64_t word3, uint64_t word4) {
  if (t_local.gate != Epoch()) [[unlikely]] {
    if (Epoch() == 0) return {&__sensorium_no_frame, 0};
    return EnterSlowly(site, word0, word1, word2, word3, word4, __builtin_dwarf_cfa());
  }
  t_local.gate = kBusyGate;
  InOrder();
  abi::Frame* frame = t_local.thread->top->child;
  const uint32_t caller = t_local.thread->top->call.function;
  if (frame == nullptr) [[unlikely]] {
    t_local.gate = kSlowGate;
    return EnterSlowly(site, word0, word1, word2, word3, word4, __builtin_dwarf_cfa());
  }
  // The words leave their registers first, so that nothing below has to be saved on the stack.
  SetWords(*frame, {word0, word1, word2, word3, word4});
  InOrder();
  Recorder& recorder = *t_local.recorder;
  abi::Thread& thread = *t_local.thread;
  abi::CallerTally* by_caller = FindCallerTally(recorder, site->id, caller);
  if (by_caller == nullptr || by_caller->is_counted == 0 || thread.calls >= recorder.checkpoint_at)
      [[unlikely]] {
    const Words words = std::bit_cast<Words>(frame->call.words);
    InOrder();
    t_local.gate = kSlowGate;
    return EnterSlowly(site, words.at[0], words.at[1], words.at[2], words.at[3], words.at[4],
                       __builtin_dwarf_cfa());
  }
  abi::Tally* tally = recorder.tallies[site->id];
  ++tally->calls;
  ++by_caller->calls;
  Fold(thread, site->hash);
  const uint64_t number = Push(thread, *frame, site, tally);
  InOrder();
  t_local.gate = recorder.epoch;
  return {frame, number};
}

void __sensorium_return(abi::Frame* frame, uint64_t number, uint64_t result) {
  const uint32_t epoch = Epoch();
  if (t_local.gate == epoch) [[likely]] {
    t_local.gate = kBusyGate;
    InOrder();
    abi::Thread& thread = *t_local.thread;
    if (frame == thread.top && frame->call.number == number && frame->call.marks == 0) [[likely]] {
      Recorder& recorder = *t_local.recorder;
      FoldReturn(thread);
      if (Pop(recorder, thread, *frame, result)) [[unlikely]]
        return TurnRingPage(recorder, epoch);
      InOrder();
      t_local.gate = epoch;
      return;
    }
    t_local.gate = epoch;
  }
  if (number != 0) LeaveSlowly(frame, number, abi::Ending::kReturn, result);
}

void __sensorium_tail_call(abi::Frame* frame, uint64_t number) {
  if (number != 0) LeaveSlowly(frame, number, abi::Ending::kReturnUnseen, 0);
}

abi::Activation __sensorium_innermost() {
  const Probe probe;
  if (probe.recorder() == nullptr) return {nullptr, 0};
  abi::Frame* top = probe.recorder()->thread->top;
  return {top, top->call.number};
}

void __sensorium_landed(abi::Frame* frame, uint64_t number) {
  if (frame == nullptr) return;
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  recorder->fault = {};
  recorder->memory.Suspend();
  if (number == 0) {
    CloseFramesDeeperThan(*recorder, 0, abi::Ending::kLongjmp, 0);
  } else {
    MakeInnermost(*recorder, {frame, number}, abi::Ending::kLongjmp, 0);
  }
  EndApartFrom(*recorder, recorder->thread->top->call.depth);
}
