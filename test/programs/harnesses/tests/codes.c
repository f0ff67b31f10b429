/* Nothing is printed. A case returns a code. */
#include "sums.h"

static int ones(void) {
  if (twice(1) != 2) return 1;
  return 0;
}
static int sevens(void) {
  if (twice(7) != 14) return 2;
  return 0;
}
static int nines(void) {
  if (twice(9) != 18) return 1;
  return 0;
}

int main(void) {
  int status = ones();
  status |= sevens();
  status |= nines();
  return status;
}
