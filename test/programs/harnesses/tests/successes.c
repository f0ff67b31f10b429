/* The runner counts only the cases that pass, and sorts them with a function named like a test. */
#include <stdlib.h>

#include "sums.h"

static int ones(void) { return twice(1) - 2; }
static int sevens(void) { return twice(7) - 14; }
static int nines(void) { return twice(9) - 18; }
static struct entry {
  int turn;
  int (*run)(void);
} all[] = {{3, nines}, {1, ones}, {2, sevens}};

static int test_order(const void* left, const void* right) {
  if (((const struct entry*)left)->turn < ((const struct entry*)right)->turn) return -1;
  return 1;
}

int main(void) {
  int passed = 0;
  qsort(all, 3, sizeof *all, test_order);
  for (int n = 0; n < 3; ++n) {
    if (all[n].run() == 0) ++passed;
  }
  return passed != 3;
}
