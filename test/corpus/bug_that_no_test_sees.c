// Question: what failed?
// Answer: nothing. to_fahrenheit is wrong, but the test tries only 0, where it happens to be
// right, and no failure may be invented.

#include <stdio.h>

static int to_fahrenheit(int celsius) { return celsius * (9 / 5) + 32; }

static void describe(int celsius, char* text, size_t size) {
  snprintf(text, size, "%d F", to_fahrenheit(celsius));
}

static int test_freezing_point(void) { return to_fahrenheit(0) == 32; }

static int test_has_a_label(void) {
  char text[16] = "";
  describe(100, text, sizeof text);
  return text[0] != '\0';
}

int main(void) { return !(test_freezing_point() && test_has_a_label()); }

// $ cmake-sensorium test --test-fn 'test_*'
// $ sensorium doctor
// exit 1
// $ sensorium failures last
// exit 1
// $ sensorium exceptions last
// exit 1
// $ sensorium grep last to_fahrenheit --task test_has_a_label
// + to_fahrenheit -> 132
