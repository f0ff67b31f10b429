#include "rt/hold.h"

#include "rt/thread.h"

namespace sensorium::rt {

// A reader that was stopped or killed costs the program one wait.
void WaitOutHold() {
  constexpr uint64_t kLongestHoldNs = 50'000'000;
  constexpr timespec kPause = {0, 100'000};
  const uint64_t deadline = Nanoseconds(CLOCK_MONOTONIC) + kLongestHoldNs;
  // A signal handler may fork meanwhile, and leave a child that does not record.
  while (Epoch() != 0 && Atomic(g_header->hold).load() != 0) {
    if (Syscall(SYS_nanosleep, &kPause, 0) != 0 || Nanoseconds(CLOCK_MONOTONIC) > deadline) {
      Atomic(g_header->hold) = 0;
    }
  }
}

}  // namespace sensorium::rt
