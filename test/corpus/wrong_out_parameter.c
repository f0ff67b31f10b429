// Question: why does 135 minutes come out as 15 hours and no minutes?
// Answer: split_minutes writes both results through hours. The harness is unknown to the
// recorder, so the answer must also suggest --test-fn.
// Cause: split_minutes

#include <stdio.h>

static int failures;

static void expect_int(int actual, int expected) {
  if (actual == expected) return;
  printf("expected %d, got %d\n", expected, actual);
  ++failures;
}

static void split_minutes(int total, int* hours, int* minutes) {
  *hours = total / 60;
  *hours = total % 60;
}

static int join_minutes(int hours, int minutes) { return hours * 60 + minutes; }

static void check_split(void) {
  int hours = 0, minutes = 0;
  split_minutes(135, &hours, &minutes);
  expect_int(hours, 2);
  expect_int(minutes, 15);
}

static void check_join(void) { expect_int(join_minutes(2, 15), 135); }

static void check_midnight(void) { expect_int(join_minutes(0, 0), 0); }

int main(void) {
  check_split();
  check_join();
  check_midnight();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + split_minutes\(total=135.*out: \*?hours=15
// + expect_int\(actual=15, expected=2\)
// - held back
// + ^FAILED check_split: assertion at wrong_out_parameter.c:26$
// + ^cases inferred from calls by name
// $ sensorium frame last --fn split_minutes
// + hours=15
// - minutes=15
