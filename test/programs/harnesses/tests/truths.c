/* A case is one comparison, which only its runner judges. */
#include <stdio.h>

#include "sums.h"

static int ones(void) { return twice(1) == 2; }
static int sevens(void) { return twice(7) == 14; }
static int nines(void) { return twice(9) == 18; }
static int (*const all[])(void) = {ones, sevens, nines};

int main(void) {
  int wrong = 0;
  for (int n = 0; n < 3; ++n) {
    if (!all[n]()) {
      printf("number %d FAILED\n", n);
      ++wrong;
    }
  }
  if (wrong) puts("FAILED");
  return wrong;
}
