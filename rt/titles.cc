#include "rt/titles.h"

#include "rt/abi/checks.h"
#include "rt/abi/probes.h"

namespace sensorium::rt {
namespace {

struct Titled {
  const char* title;
  uint64_t frame_number;
};
constinit thread_local Titled t_titled __attribute__((tls_model("initial-exec"))) = {};

bool HasJustCalledTestCode(const abi::Thread& thread) {
  const abi::Frame* last = thread.top->child;
  return last != nullptr && last->call.number > thread.top->call.number &&
         last->site->role.is_test_code;
}

}  // namespace

const char* CurrentTitle(const Recorder& recorder) {
  for (const abi::Frame* frame = recorder.thread->top; frame->call.depth > 0;
       frame = frame->parent) {
    if (frame->call.number == t_titled.frame_number) return t_titled.title;
  }
  return nullptr;
}

}  // namespace sensorium::rt

using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

// A function's first title comes straight after the call that it was given to.
void __sensorium_title(const char* title, sensorium::abi::TitleTrust* trust) {
  using enum sensorium::abi::TitleTrust;
  if (t_local.recorder == nullptr || (title == nullptr && *trust == kNotYetSeen)) return;
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  const sensorium::abi::Thread& thread = *probe.recorder()->thread;
  if (*trust == kNotYetSeen) *trust = HasJustCalledTestCode(thread) ? kOfHarness : kOfCodeUnderTest;
  if (*trust == kOfHarness) t_titled = {title, thread.top->call.number};
}
