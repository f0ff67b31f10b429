/* Fibers interleave frames on one thread. No frame gets another's result, and the doubt is named. */
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static ucontext_t home, away;
static char stack[1 << 16];

static int visit(int n) {
  swapcontext(&home, &away);
  if (n < 0) abort();  // @aborts
  return n;
}
static int wait_for_turn(int n) {
  swapcontext(&away, &home);
  return n;
}
static void fiber(void) { printf("%d\n", wait_for_turn(222)); }

int main(int argc, char** argv) {
  getcontext(&away);
  away.uc_stack.ss_sp = stack;
  away.uc_stack.ss_size = sizeof stack;
  away.uc_link = &home;
  makecontext(&away, fiber, 0);
  printf("%d\n", visit(argc == 3 ? -1 : 111));
  if (argc == 1) printf("%d\n", visit(333));
  return 0;
}

// record:
// $ sensorium tree last
// + visit\(n=111\) -> 111
// + visit\(n=333\) -> 333
// - wait_for_turn\(n=222\) -> \d
// + ^OUT OF ORDER:
// $ sensorium info last
// + frames_out_of_order
// $ sensorium frame last --fn wait_for_turn; sensorium doctor last; sensorium tree last --json
// 2x ^OUT OF ORDER:
// + "nesting_is_doubtful":true
// $ sensorium watch last --at wait_for_turn --expr 'result == 222'
// exit 3
// $ sensorium grep last 222 --kind RETURN
// exit 3

// A fiber that is never resumed returns from nothing, yet it seemed to be called by `visit`.
// record: -- once
// $ sensorium tree last
// + ^OUT OF ORDER:

// The line that a call has reached is not given to the fiber's, which is still above it.
// $ cmake-sensorium run app -- and abort; sensorium doctor last
// + visit\(n=-1\) at fibers.c:@aborts
// - wait_for_turn\(n=222\) at fibers.c:@aborts
