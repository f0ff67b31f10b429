/* Its complaint has no word of failure. */
#include <stdio.h>

#include "sums.h"

extern int misses;

static void same(int left, int right) {
  if (left != right) {
    printf("%d is not %d\n", left, right);
    ++misses;
  }
}

void ones(void) { same(twice(1), 2); }
void sevens(void) { same(twice(7), 14); }
void nines(void) { same(twice(9), 18); }
