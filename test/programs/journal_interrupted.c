/* A busy thread is often in the middle of settling its journal. If it is killed there, or a signal
   handler jumps away, no call is counted twice or not at all. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static sigjmp_buf landing;

static int inner(int n) { return n + 1; }
static int outer(int n) { return inner(n) + inner(n + 1); }

static void spin(void) {
  for (unsigned n = 0;; ++n) outer(n % 100);
}

static void jump(int signal) { siglongjmp(landing, signal); }

static void send_after(int signal, long nanoseconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
  timer_t timer;
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

int main(int argc, char** argv) {
  for (int n = 0; n < 40000; ++n) outer(n);
  signal(SIGALRM, jump);
  for (volatile int jumps = atoi(argv[1]); jumps > 0; --jumps) {
    if (sigsetjmp(landing, 1) != 0) continue;
    send_after(SIGALRM, 300000);
    spin();
  }
  send_after(SIGKILL, 3000000);
  spin();
}

// variants: O0 O2
// $ for n in $(seq 8); do cmake-sensorium run app -- 0; sensorium doctor last | grep -c 'spin() at journal_interrupted.c:'; done 2> /dev/null
// 8x ^1$
// Each `outer` but the last made two calls.
// $ for trace in $SENSORIUM_DIR/traces/*.db; do sqlite3 $trace "SELECT (SELECT sum(calls) FROM cpp_counts) - (SELECT calls FROM cpp_threads), (SELECT sum(calls * iif(qualname = 'outer', 2, -1)) FROM cpp_counts JOIN code_objects ON id = code_id WHERE qualname IN ('outer', 'inner'))"; done
// 8x ^0\|[012]$
// A jump may also cut short a probe in the runtime, between its count and its frame.
// $ SENSORIUM_DIR=jumps cmake-sensorium run app -- 200; sqlite3 jumps/traces/*.db "SELECT 'near', abs((SELECT sum(calls) FROM cpp_counts) - (SELECT calls FROM cpp_threads)) < 10"; SENSORIUM_DIR=jumps sensorium calls last --fn inner
// + ^near\|1$
// + ^by caller \(1\):\n +\d+  outer
