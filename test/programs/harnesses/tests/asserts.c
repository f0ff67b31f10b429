/* The first failed check ends the process. */
#include <assert.h>

#include "sums.h"

static void ones(void) { assert(twice(1) == 2); }
static void sevens(void) { assert(twice(7) == 14); }
static void nines(void) { assert(twice(9) == 18); }

int main(void) {
  ones();
  sevens();
  nines();
}
