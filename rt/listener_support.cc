#include "rt/abi/listener_support.h"

#include <algorithm>
#include <cstdio>

#include "rt/abi/probes.h"
#include "rt/evidence.h"
#include "rt/faults.h"
#include "rt/jumps.h"
#include "rt/libc_functions.h"
#include "rt/output.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

constexpr size_t kListenerBlockBytes = size_t{64} * 1024;

struct JumpWatch {
  const void* buffer;
  void (*watcher)();
};
constinit thread_local JumpWatch t_jump_watch __attribute__((tls_model("initial-exec"))) = {};

void TellListenerOfJump(const void* buffer) {
  if (buffer != t_jump_watch.buffer) return;
  const Recorder* recorder = t_local.recorder;
  if (recorder == nullptr || !IsHandlingFault(*recorder)) t_jump_watch.watcher();
}

char* g_listener_block;
size_t g_listener_bytes_left;

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

int __sensorium_listen() {
  // The look-up could not be made later, in a forked child.
  if (__sensorium_claim(&g_listener_block) != 0) Libc_vsnprintf();
  return Epoch() != 0 ? 1 : 0;
}

void __sensorium_case_fail_here(const char* text) {
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  const abi::Frame& frame = *probe.recorder()->thread->top;
  const bool is_traced = frame.call.depth > 0;
  RecordCaseFailure(
      *probe.recorder(), abi::FailureKind::kAssertion,
      is_traced ? frame.site->module()->table() + frame.site->function().file : nullptr,
      is_traced ? frame.line & abi::kLineBits : 0, text);
}

void __sensorium_watch_jump(const void* buffer, void (*watcher)()) {
  t_jump_watch = {buffer != nullptr ? buffer : t_last_jump_buffer, watcher};
  Atomic(g_jump_watcher) = TellListenerOfJump;
}

void* __sensorium_allocate(size_t size) {
  size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  if (size > g_listener_bytes_left) {
    const size_t bytes = std::max(size, kListenerBlockBytes);
    void* block = MapPrivate(bytes);
    if (block == nullptr) return nullptr;
    g_listener_block = static_cast<char*>(block);
    g_listener_bytes_left = bytes;
  }
  g_listener_bytes_left -= size;
  return g_listener_block + g_listener_bytes_left;
}

int __sensorium_is_same_text(const char* left, const char* right) {
  return Equal(left, right) ? 1 : 0;
}

void __sensorium_format(char* to, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  __sensorium_format_list(to, size, format, arguments);
  va_end(arguments);
}

void __sensorium_format_list(char* to, size_t size, const char* format, va_list arguments) {
  if (Libc_vsnprintf()(to, size, format, arguments) < 0) to[0] = '\0';
}
