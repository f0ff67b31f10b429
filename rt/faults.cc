#include "rt/faults.h"

#include <utility>

#include "rt/abi/retention.h"
#include "rt/evidence.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/stack.h"
#include "rt/steps.h"

namespace sensorium::rt {
namespace {

uint32_t g_caught_signals;
uint32_t g_caught_crashes;

}  // namespace

// A handler can be left unseen, as by setcontext. Its frame's end then shows that it was.
bool IsHandlingFault(const Recorder& recorder) {
  const HandledFault& fault = recorder.fault;
  return fault.frame != nullptr && fault.frame->call.number == fault.frame_number &&
         fault.frame->call.depth <= recorder.thread->top->call.depth;
}

HandledFault LeaveFaultHandler(Recorder& recorder, abi::Ending ending, uint64_t result) {
  const HandledFault fault = std::exchange(recorder.fault, {});
  CloseFramesDeeperThan(recorder, fault.frame->call.depth, ending, result);
  EndApartFrom(recorder, fault.frame->call.depth);
  return fault;
}

void JumpOutOfFault(Recorder& recorder, uint32_t landing_depth) {
  const HandledFault fault = LeaveFaultHandler(recorder, abi::Ending::kLongjmp, 0);
  const uint32_t depth = recorder.thread->top->call.depth;
  if (depth == 0) return;
  // A test that catches a fault itself, or a library that probes the processor, meant to.
  const bool is_in_case = recorder.current_case->index != 0;
  const bool is_crash = landing_depth < depth &&
                        (!is_in_case || landing_depth <= recorder.thread->segment->depth_at_start);
  // A program that probes memory may catch millions.
  if (!(is_crash && is_in_case) && Atomic(g_caught_signals)++ >= abi::kRaisesPerSite) {
    StepInFrame(recorder, abi::RowKind::kRaise);
    return CountLoss(abi::kRaisesNotStored);
  }
  const uint64_t sequence = RecordCaughtFault(
      recorder, fault, is_crash ? abi::FailureKind::kCaughtCrash : abi::FailureKind::kCaughtSignal,
      /*with_evidence=*/is_crash && Atomic(g_caught_crashes)++ < abi::kFailuresWithEvidence);
  CloseFramesDeeperThan(recorder, landing_depth, abi::Ending::kSignal,
                        abi::SignalEndingWord(fault.signal, sequence));
}

void RecordFaultBeforeExit() {
  if (Epoch() == 0 || t_local.recorder == nullptr || !IsHandlingFault(*t_local.recorder) ||
      !IsRecordedProcess()) {
    return;
  }
  const Probe probe(Probe::Entry::kAlways);
  if (Recorder* recorder = probe.recorder())
    RecordFatalFault(*recorder, LeaveFaultHandler(*recorder, abi::Ending::kExit, 0));
}

void ResetFaults() { g_caught_signals = g_caught_crashes = 0; }

}  // namespace sensorium::rt
