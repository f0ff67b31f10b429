/* The checks and the summary lie in another file, and no name there says "check". */
#include "far/helpers.h"
#include "sums.h"

static void ones(batch_runner* runner) { INT_EQ(runner, twice(1), 2); }
static void sevens(batch_runner* runner) { numbers(runner, twice(7), 14); }
static void nines(batch_runner* runner) { INT_EQ(runner, twice(9), 18); }

int main(void) {
  batch_runner runner = {0};
  ones(&runner);
  sevens(&runner);
  nines(&runner);
  test_print_summary(&runner);
  return runner.failed != 0;
}
