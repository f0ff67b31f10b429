#include "rt/usage.h"

#include <fcntl.h>

#include "rt/pool.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

// Not getrusage, whose peak may be that of the program which this one replaced. The buffer is small
// because a signal stack may be.
uint64_t PeakBytes() {
  constexpr char kLabel[] = "\nVmHWM:";
  const long file = Syscall(arch::kSysOpen, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const char* wanted = kLabel;
  uint64_t kibibytes = 0;
  bool is_read = false;
  char text[256];
  for (long size = 0; !is_read && (size = Syscall(SYS_read, file, text, sizeof text)) > 0;) {
    for (const char* next = text; !is_read && next < text + size; ++next) {
      if (*wanted != '\0') {
        wanted = *next == *wanted ? wanted + 1 : kLabel + (*next == '\n' ? 1 : 0);
      } else if (*next >= '0' && *next <= '9') {
        kibibytes = kibibytes * 10 + (*next - '0');
      } else {
        is_read = *next == '\n';
      }
    }
  }
  Syscall(SYS_close, file);
  return kibibytes << 10;
}

// What pthread_getcpuclockid gives.
clockid_t CpuClockOf(int64_t thread) {
  constexpr uint32_t kThreadsRunTime = 6;
  return static_cast<clockid_t>(~static_cast<uint32_t>(thread) << 3 | kThreadsRunTime);
}

}  // namespace

void RecordUsage() {
  for (abi::Thread* thread = Atomic(g_header->threads).load(); thread != nullptr;
       thread = thread->older) {
    const uint64_t cpu_ns = thread->ended != 0 ? 0 : Nanoseconds(CpuClockOf(thread->system_id));
    if (cpu_ns != 0) thread->cpu_ns = cpu_ns;
  }
  g_header->usage = {Nanoseconds(CLOCK_PROCESS_CPUTIME_ID), PeakBytes()};
}

}  // namespace sensorium::rt
