// A signal often comes while the runtime stores a call on its own stack. The handler still runs on
// the program's, with all of its room, and sees the program's frames above it.
#include <execinfo.h>
#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdio>

namespace {

uintptr_t g_lowest;
uintptr_t g_highest;
void* g_outermost;
volatile sig_atomic_t g_signals;
volatile sig_atomic_t g_off_stack;
volatile sig_atomic_t g_cut_short;

void* Outermost() {
  void* frames[64];
  return frames[backtrace(frames, 64) - 1];
}

void StartTimer() {
  const itimerval soon = {{0, 0}, {0, 100}};
  setitimer(ITIMER_REAL, &soon, nullptr);
}

void OnTimer(int) {
  volatile char room[1 << 20];
  room[0] = 1;
  const auto here = reinterpret_cast<uintptr_t>(room);
  if (here < g_lowest || here > g_highest) g_off_stack = g_off_stack + 1;
  if (Outermost() != g_outermost) g_cut_short = g_cut_short + 1;
  g_signals = g_signals + 1;
  if (g_signals < 100) StartTimer();
}

int Next(const int* number) { return *number + 1; }

}  // namespace

int main() {
  g_highest = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  g_lowest = g_highest - (4 << 20);
  g_outermost = Outermost();
  signal(SIGALRM, OnTimer);
  StartTimer();
  for (int number = 0; g_signals < 100;) number = Next(&number);
  std::printf("%d off the stack, %d cut short\n", g_off_stack, g_cut_short);
}

// variants: O0 O2
// record:
// + ^0 off the stack, 0 cut short$
