/* The harness is not traced, and has no branch. */
#include "../vendor/judge.h"
#include "sums.h"

static void ones(void) { judge(twice(1) == 2); }
static void sevens(void) { judge(twice(7) == 14); }
static void nines(void) { judge(twice(9) == 18); }

int main(void) {
  ones();
  sevens();
  nines();
  return total;
}
