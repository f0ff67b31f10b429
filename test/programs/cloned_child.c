/* A child that `clone` gives a copy of the memory is recorded as a forked one is. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static char stack[1 << 18];

static int third(int n) { return n / 3; }
static int in_child(void* n) { return third(*(int*)n); }

static int run(int n) {
  int status = 0;
  waitpid(clone(in_child, stack + sizeof stack, SIGCHLD, &n), &status, 0);
  return WEXITSTATUS(status);
}

int main(void) {
  printf("%d\n", run(21));
  return 0;
}

// variants: O0 static
// record:
// + ^7$
// + 2 traces
// $ for trace in "$SENSORIUM_DIR"/traces/*.db; do sensorium tree "$(basename "$trace" .db)"; done
// 1x ^      f\d+ e\d+ third\(n=21\) -> 7
// 1x run\(n=21\) -> 7
// - INCOMPLETE
