/* A check notes its place, and the runner prints it later. Suites are registered too. */
#include <stdio.h>

#include "sums.h"

static struct {
  int fail_line;
  int failed;
} state;
#define ASSERT(holds)           \
  if (!(holds)) {               \
    state.fail_line = __LINE__; \
    return -1;                  \
  }
#define RUN_TEST(one) conclude(#one, one())

static void conclude(const char* name, int result) {
  if (result < 0) {
    printf("FAIL %s at %d\n", name, state.fail_line);
    ++state.failed;
  }
}
static void run_suite(void (*suite)(void)) {
  suite();
  printf("%d passed, %d failed\n", 3 - state.failed, state.failed);
}

static int ones(void) {
  ASSERT(twice(1) == 2);
  return 0;
}
static int sevens(void) {
  ASSERT(twice(7) == 14);
  return 0;
}
static int nines(void) {
  ASSERT(twice(9) == 18);
  return 0;
}
static void small(void) {
  RUN_TEST(ones);
  RUN_TEST(sevens);
}
static void large(void) { RUN_TEST(nines); }

int main(void) {
  run_suite(small);
  run_suite(large);
  if (state.failed > 0) puts("SOME FAILED");
  return state.failed;
}
