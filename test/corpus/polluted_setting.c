// Question: why does the last case fail in the suite, and pass by itself?
// Answer: test_imperial leaves the unit changed. test_briefly_imperial changes it too, and puts it
// back.
// Cause: length_in_unit

#include "harness.h"

static int is_imperial;

static void set_imperial(int wanted) { is_imperial = wanted; }

static int length_in_unit(int centimetres) {
  if (is_imperial) return centimetres * 100 / 254;  // @unit
  return centimetres;
}

static void test_metric(void) { CHECK(length_in_unit(10) == 10); }
static void test_briefly_imperial(void) {
  set_imperial(1);
  CHECK(length_in_unit(254) == 100);
  set_imperial(0);
}
static void test_imperial(void) {
  set_imperial(1);
  CHECK(length_in_unit(127) == 50);
}
static void test_zero(void) { CHECK(length_in_unit(0) == 0); }
static void test_shelf(void) { CHECK(length_in_unit(80) == 80); }

int main(void) {
  test_metric();
  test_briefly_imperial();
  test_imperial();
  test_zero();
  test_shelf();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium explain | tee said
// + ^passes alone, and fails after test_imperial$
// + ^  1\. length_in_unit at polluted_setting.c:@unit$
// $ grep -o 'sensorium whatif .*' said | sh -e
// + passes$
// $ sensorium doctor last
// + ^  1\. length_in_unit at
