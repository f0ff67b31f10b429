/* A case runs once for each of two constants. The other function that takes one is a helper. */
#include <assert.h>

#include "sums.h"

static void test_even(int n) { assert(twice(n) % 2 == 0); }

static void test_ones(void) { test_even(1); }
static void test_sevens(int sign) { assert(twice(7 * sign) == 14 * sign); }
static void test_nines(void) { test_even(9); }

int main(void) {
  test_even(0);
  test_ones();
  test_sevens(-1);
  test_sevens(1);
  test_nines();
}
