// Each test follows its heading, and a helper makes the checks. What the code under test is given
// is no heading, whatever its function is called.
#include <cstdio>
#include <string>

#include "sums.h"

static int failures;

static void start_test(const char* title) { std::printf("-- %s\n", title); }

static void check(bool holds) {
  if (!holds) std::puts("FAIL"), ++failures;
}

static void by_heading() {
  const std::string needs_cleaning_up = "a while";
  start_test("one");
  check(twice(1) == 2);
  start_test("seven");
  check(twice(7) == 14);
  start_test("nine");
  check(twice(9) == 18);
}

static void by_input() {
  start_sum("small");
  check(twice(1) == 2);
  start_sum("large");
  check(twice(7) == 14);
}

int main(int count, char** /*arguments*/) {
  count == 1 ? by_heading() : by_input();
  return failures;
}
