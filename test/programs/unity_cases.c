// Unity has the same cases and failures whether the project compiles it or links a prebuilt one,
// under its own runner and under one like those that its script generates.
#include "unity.h"

static int half(int n) { return n / 2; }
static void expect_half(int n, int wanted) { TEST_ASSERT_EQUAL(wanted, half(n)); }  // @check

static void even(void) { expect_half(4, 2); }
static void odd(void) { expect_half(7, 4); }
static void later(void) { UnityIgnore(); }

// The failure's line runs over the end of stdout's buffer.
static void generated(void) {
  static char buffer[2048];
  fflush(stdout);
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  for (int n = 0; n < 2 * 2048 - 30; ++n) putchar('\n');
  expect_half(9, 5);
}

int main(void) {
  Unity.TestFile = "unity_cases.c";
  RUN_TEST(even);
  RUN_TEST(odd);
  RUN_TEST(later);
  Unity.CurrentTestName = "generated";
  if (TEST_PROTECT()) generated();
  UnityConcludeTest();
  return (int)Unity.TestFailures;
}

// cmake: set(unity "${CMAKE_CURRENT_SOURCE_DIR}/unity.c")
// cmake: add_custom_command(OUTPUT prebuilt.o COMMAND gcc -O2 -fPIC -c "${unity}" -o prebuilt.o)
// cmake: target_sources(app PRIVATE prebuilt.o)
// cmake: add_executable(from_source unity_cases.c unity.c)
// record:
// exit 2
// $ for app in app from_source; do cmake-sensorium run $app >/dev/null; sensorium info last; done
// 2x tasks: 4  failed 2  passed 1  skipped 1$
// 2x odd.*FAILED
// 2x unity_cases.c:@check\b.*FAIL: Expected 4 Was 3$
// 2x unity_cases.c:@check\b.*FAIL: Expected 5 Was 4$
// $ cmake-sensorium run app >/dev/null; sensorium doctor --task odd
// + expect_half\(n=7, wanted=4\)
// + half\(n=7\) -> 3
