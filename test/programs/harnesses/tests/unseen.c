/* Nothing shows which case made the sum wrong. */
#include "sums.h"

static int sum;
static void ones(void) { sum = sum + twice(1); }
static void sevens(void) { sum = sum + twice(7); }
static void nines(void) { sum = sum + twice(9); }

int main(void) {
  ones();
  sevens();
  nines();
  return sum - 34;
}
