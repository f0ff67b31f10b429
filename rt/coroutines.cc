// A suspension closes a coroutine's frame on the shadow stack, and a resumption opens another that
// names the first. The converter joins them.
#include "rt/abi/probes.h"
#include "rt/journal.h"
#include "rt/stack.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

bool Resume(Recorder* recorder, abi::Site* site, abi::Suspension& state, uint32_t line,
            uint8_t flags) {
  if (state.suspended == 0) return false;  // The awaited thing was ready.
  state.suspended = 0;
  return recorder != nullptr && OpenResumption(*recorder, site, state, line, flags);
}

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

abi::Activation __sensorium_running(abi::Site* site) {
  if (Epoch() != 0 && t_local.gate != kBusyGate && t_local.thread != nullptr) {
    const abi::Frame* top = InnermostFrameIfAny(*t_local.thread);
    if (top != nullptr && top->site == site) return InnermostActivation(*t_local.thread);
  }
  return UnrecordedActivation();
}

void __sensorium_yield(abi::Site* site, abi::Suspension* state, const char* awaiting) {
  if (__sensorium_running(site).token == 0) return;
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  const abi::Call& running = probe.recorder()->thread->top->call;
  if ((running.flags & abi::kResumed) == 0) {
    state->origin_thread = probe.recorder()->thread->id;
    state->origin_number = running.number;
  }
  state->suspended = 1;
  CloseInnermost(*probe.recorder(), abi::Ending::kYield, Address(awaiting));
}

void __sensorium_resume(abi::Site* site, abi::Suspension* state, uint32_t line) {
  const Probe probe;
  Resume(probe.recorder(), site, *state, line, 0);
}

void __sensorium_abandon(abi::Site* site, abi::Suspension* state, uint32_t line) {
  const Probe probe;
  if (Resume(probe.recorder(), site, *state, line, abi::kDestroying)) {
    CloseInnermost(*probe.recorder(), abi::Ending::kAbandoned, 0);
  }
}
