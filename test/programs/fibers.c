/* Fibers interleave frames on one thread. No frame gets another's result, and the doubt is named. */
#include <stdio.h>
#include <ucontext.h>

static ucontext_t home, away;
static char stack[1 << 16];

static int visit(int n) {
  swapcontext(&home, &away);
  return n;
}
static int wait_for_turn(int n) {
  swapcontext(&away, &home);
  return n;
}
static void fiber(void) { printf("%d\n", wait_for_turn(222)); }

int main(void) {
  getcontext(&away);
  away.uc_stack.ss_sp = stack;
  away.uc_stack.ss_size = sizeof stack;
  away.uc_link = &home;
  makecontext(&away, fiber, 0);
  printf("%d\n", visit(111));
  printf("%d\n", visit(333));
  return 0;
}

// record:
// $ sensorium tree last
// + visit\(n=111\) -> 111
// + visit\(n=333\) -> 333
// - wait_for_turn\(n=222\) -> \d
// $ sensorium info last
// + frames_out_of_order
