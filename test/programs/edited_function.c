// The function that was edited since the test last passed comes first, whatever else is rare.

#include "harness.h"

static int rounded(int cents) { return cents / 5 * 5; }

static int tip(int cents) {
  if (cents > 5000) return 500;
  return cents / 10;
}

static void test_small(void) { CHECK(rounded(1003) + tip(1000) == 1100); }
static void test_large(void) { CHECK(rounded(6007) + tip(6000) == 6505); }

int main(void) {
  test_small();
  test_large();
  return failures != 0;
}

// $ cmake-sensorium test
// $ sed -i '1i // A line that moves the others.' ../edited_function.c; sed -i 's|cents / 5 \* 5; }$|cents / 10 * 10; }|' ../edited_function.c
// $ cmake-sensorium test; cmake-sensorium test
// exit 8
// $ sensorium doctor
// + ^FAILED test_large
// + ^  1\. rounded at .*\n.*\n +it was edited since the test last passed; the one passing case also ran this line$
// + ^  2\. tip at .*\n.*\n +the one passing case never found this condition true$
// The source is left out once it is no longer what was recorded.
// $ echo >>../edited_function.c; sensorium doctor
// + ^  1\. rounded at .*\n +it was edited
