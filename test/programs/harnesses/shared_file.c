/* No `test` in its path, and the code under test beside the cases. */
#include <stdio.h>

static int twice(int n) {
  if (n == 1) printf("warning: lookup failed for %d\n", n);
  return n == 7 ? 15 : 2 * n;
}

static int wrong;
#define CHECK(claim) \
  if (!(claim)) printf("FAIL: %s\n", #claim), ++wrong

static void ones(void) { CHECK(twice(1) == 2); }
static void sevens(void) { CHECK(twice(7) == 14); }
static void nines(void) { CHECK(twice(9) == 18); }

int main(void) {
  ones();
  sevens();
  nines();
  return wrong != 0;
}
