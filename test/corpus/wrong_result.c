// Question: why does a fence of 12 metres get only 4 posts?
// Answer: posts_for counts the panels, which is one less. The test passes if its result is one more.
// Cause: posts_for

#include "harness.h"

static int posts_for(int metres) { return metres / 3; }
static int panels_for(int metres) { return metres / 3; }

static int price(int metres) {
  const int posts = posts_for(metres);  // @posts
  return posts * 1700 + panels_for(metres) * 4100;
}

static void test_panels(void) { CHECK(panels_for(12) == 4); }
static void test_price(void) { CHECK(price(12) == 24900); }

int main(void) {
  test_panels();
  test_price();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium explain | tee said
// + ^  1\. posts_for at .*\n.*\n +the test passes if its call at wrong_result.c:@posts gives 5;
// + ^  2\. price at wrong_result.c:@posts\n.*\n +the test passes if the call of posts_for here gives 5$
// $ grep -o 'sensorium whatif .*' said | sh -e
// + passes$
// $ sensorium doctor last
// + ^  1\. posts_for at
