/* Cases are registered with a fixture, and a failed check jumps back to the runner. */
#include <setjmp.h>
#include <stdio.h>

#include "sums.h"

typedef struct {
  jmp_buf back;
  int got;
} Run;

static void same(Run* run, int got, int wanted) {
  if (got == wanted) return;
  run->got = got;
  longjmp(run->back, 1);
}
static void setup(Run* run) { same(run, twice(0), 0); }
static void ones(Run* run) { same(run, twice(1), 2); }
static void sevens(Run* run) { same(run, twice(7), 14); }
static void nines(Run* run) { same(run, twice(9), 18); }

static void (*added[3])(Run*);
static int count;
static void add(void (*one)(Run*)) { added[count++] = one; }
static int passes(void (*one)(Run*), void (*before)(Run*)) {
  Run run;
  if (setjmp(run.back) != 0) return 0;
  before(&run);
  one(&run);
  return 1;
}

int main(void) {
  add(ones);
  add(sevens);
  add(nines);
  int good = 0;
  for (int n = 0; n < count; ++n) good = good + passes(added[n], setup);
  return good != count;
}
