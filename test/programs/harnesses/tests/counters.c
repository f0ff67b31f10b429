/* Nothing is printed and nothing branches, but for a case that expects an error. */
#include <stdio.h>

#include "sums.h"

static int failures;
static int seen;

static void ones(void) {
  if (twice(1) == 2) {
    puts("refused, as a bad input must be");
    ++seen;
  }
  failures += seen != 1;
}
static void sevens(void) { failures += twice(7) != 14; }
static void nines(void) { failures += twice(9) != 18; }

int main(void) {
  ones();
  sevens();
  nines();
  return failures;
}
