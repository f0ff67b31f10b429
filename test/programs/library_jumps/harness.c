/* A harness that comes prebuilt, with each spelling of setjmp and longjmp. */
#include <setjmp.h>
#include <string.h>

static sigjmp_buf way_out;
static int spelling;

void harness_fail(void) {
  if (spelling == 0) longjmp(way_out, 1);
  if (spelling == 1) _longjmp(way_out, 1);
  siglongjmp(way_out, 1);
}

/* It saves the outer buffer by copying it, so that runs can nest. */
int harness_run(void (*test)(void), int how) {
  sigjmp_buf outer;
  volatile int failed = 1;
  const volatile int outer_spelling = spelling;
  memcpy(outer, way_out, sizeof outer);
  spelling = how;
  if (how == 0) {
    if ((setjmp)(way_out) == 0) test(), failed = 0;
  } else if (how == 1) {
    if (_setjmp(way_out) == 0) test(), failed = 0;
  } else if (sigsetjmp(way_out, 1) == 0) {
    test(), failed = 0;
  }
  memcpy(way_out, outer, sizeof outer);
  spelling = outer_spelling;
  return failed;
}
