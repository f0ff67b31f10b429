// Question: why does a parcel of exactly 2 kg pay the heavy rate?
// Answer: is_light compares with < where it needs <=. Passing cases take both of its ways, so only
// an experiment tells it from the other conditions.
// Cause: is_light

#include "harness.h"

static int is_light(int grams) {
  return grams < 2000;  // @compare
}

static int postage(int grams, int is_abroad) {
  int cents = 450;
  if (!is_light(grams)) cents += 300;  // @heavy
  if (is_abroad) cents *= 2;           // @abroad
  return cents;
}

static void test_letter(void) { CHECK(postage(20, 0) == 450); }
static void test_crate(void) { CHECK(postage(9000, 1) == 1500); }
static void test_limit(void) {
  CHECK(is_light(2000));  // @check
}

int main(void) {
  test_letter();
  test_crate();
  test_limit();
  return failures != 0;
}

// variants: O0 O2 other-clang
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + ^  1\. is_light at wrong_boundary.c:@compare\n +return grams < 2000;
// + ^     1 of the 2 passing cases found this condition false$
// - ^  \d\. (test_|main)
// + ^next:\n  sensorium explain \S+$
// $ sensorium explain | tee said
// + ^FAILED test_limit: assertion at wrong_boundary.c:@check$
// + ^  1\. is_light at wrong_boundary.c:@compare\n.*\n +false here.*; the test passes if it is true$
// + ^     sensorium whatif \S+ --at wrong_boundary.c:@compare --nth 1 --flip$
// + ^experiments on run \S+: \d+ made, 1 changes passed, 0 inconclusive, 0 untried$
// $ ls $SENSORIUM_DIR/traces $SENSORIUM_DIR/experiments
// 2x \.db$
// 3x ^\d|experiments:\n(\n|\z)
// $ sensorium doctor last
// + the test passes if it is true$
// - sensorium explain
// $ grep -o 'sensorium whatif .*' said | sh -e
// + passes$
