#include "helpers.h"

#include <stdio.h>

void INT_EQ(batch_runner* runner, int got, int wanted) {
  if (got != wanted) {
    fprintf(stderr, "FAILED: %d is not %d\n", got, wanted);
    ++runner->failed;
  }
}

void numbers(batch_runner* runner, int got, int wanted) { INT_EQ(runner, got, wanted); }

static int all_passed(batch_runner* runner) { return runner->failed == 0; }

void test_print_summary(batch_runner* runner) {
  if (all_passed(runner)) {
    fprintf(stderr, "PASS\n");
  } else {
    fprintf(stderr, "FAIL\n");
  }
}
