/* A child that borrows its parent's memory makes no calls in the parent's tree. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int shared;
static char stack[1 << 16];

static int in_child(void* unused) {
  (void)unused;
  ++shared;
  _exit(0);
}

static int afterwards(int count) { return count; }

int main(void) {
  if (vfork() == 0) in_child(NULL);
  clone(in_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
  while (wait(NULL) > 0) continue;
  printf("%d\n", afterwards(shared));
}

// variants: O0 O2 static
// record:
// + ^2$
// $ sensorium tree last
// + afterwards\(count=2\) -> 2
// - in_child
// $ sensorium info last
// + calls_in_vfork_child\D*2
