// Question: why is the stock one short after a return?
// Answer: take_back calls remove_one, which it should not. No condition is involved.
// Cause: take_back

#include "harness.h"

static int stock;

static void add_one(void) { ++stock; }
static void remove_one(void) { --stock; }

static void take_back(void) {
  add_one();
  remove_one();  // @extra
}

static void test_sale(void) {
  stock = 5;
  remove_one();
  CHECK(stock == 4);
}
static void test_return(void) {
  stock = 5;
  take_back();
  CHECK(stock == 6);
}

int main(void) {
  test_sale();
  test_return();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium explain | tee said
// + ^  1\. take_back at extra_step.c:@extra\n.*\n +the test passes if the call of remove_one here is skipped$
// $ grep -o 'sensorium whatif .*' said | sh -e
// + passes$
// $ sensorium doctor last
// + ^  1\. take_back at
