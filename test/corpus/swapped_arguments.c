// Question: why is a volume of 40 turned up to 100?
// Answer: set_volume passes the bounds in the wrong order: clamp gets low=100 and high=0.
// Cause: set_volume

#include <stdio.h>

static int failures;

#define CHECK(condition)                                     \
  do {                                                       \
    if (!(condition)) {                                      \
      printf("%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      ++failures;                                            \
    }                                                        \
  } while (0)

static int clamp(int value, int low, int high) {
  if (value < low) return low;
  return value > high ? high : value;
}

static int set_volume(int percent) { return clamp(percent, 100, 0); }

static int set_balance(int offset) { return clamp(offset, -50, 50); }

static void test_volume(void) { CHECK(set_volume(40) == 40); }

static void test_balance(void) { CHECK(set_balance(-80) == -50); }

int main(void) {
  test_volume();
  test_balance();
  return failures != 0;
}

// $ cmake-sensorium test --test-fn 'test_*'
// exit 8
// $ sensorium doctor
// + test_volume
// + clamp\(value=40, low=100, high=0\) -> 100
// $ sensorium tree last --task test_volume
// + set_volume\(percent=40\) -> 100
// - set_balance
