/* No cases: a helper with arguments, and a callback of the library. */
#include <stdio.h>

#include "sums.h"

static int failures;
#define CHECK(holds) ((holds) ? 0 : (puts("failed: " #holds), ++failures))

static void doubles(int n) { CHECK(twice(n) == 2 * n); }
static void visit(void* count) { CHECK(++*(int*)count < 5); }

int main(void) {
  int count = 0;
  each_up_to(3, visit, &count);
  doubles(1);
  CHECK(twice(7) == 14);
  for (int n = 8; n < 150000; ++n) doubles(n);
  CHECK(twice(3) == 5);
  if (failures > 0) {
    puts("FAILED");
    return 1;
  }
  return 0;
}
