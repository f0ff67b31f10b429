/* A line that no instruction gave is said to be only the last one recorded. */
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int* volatile nowhere;
static volatile int turns;

int step(int n) { return n + 1; }

void crash(void) {
  turns = step(turns);  // @before
  *nowhere = 1;         // @fault
}

void spin(void) {
  turns = step(turns);  // @last
  for (;;) ++turns;
}

int main(int argc, char** argv) {
  const long default_action[4] = {0};
  if (argc > 1 && strcmp(argv[1], "spin") == 0) spin();
  if (argc > 1) syscall(SYS_rt_sigaction, SIGSEGV, default_action, NULL, sizeof(long));
  crash();
}

// variants: O2
// record:
// exit 139
// $ sensorium failures last; sensorium info last
// + SIGSEGV at last_lines.c:@fault$
// - last recorded line
// record: -- unhandled
// exit 139
// $ sensorium failures last; sensorium info last; sensorium exceptions last
// + SIGSEGV at last_lines.c:@before \(last recorded line\)$
// - :@before(:|$| \(f)
// - L@before
// $ cmake-sensorium run --stop-after 0.2 app -- spin; sensorium failures last; sensorium anatomy last
// + in f\d+ spin\(\) at last_lines.c:@last \(last recorded line\)$
// + in f\d+ main\(.*\) at last_lines.c:\d+$
