// Question: what does the sanitizer object to in a search over timestamps?
// Answer: midpoint adds 1700000000 and 1800000000, which overflows an int.

#include <stdio.h>

static int midpoint(int low, int high) {
  return (low + high) / 2;  // @add
}

static int is_after_change(int time) { return time >= 1750000000; }

static int find_change(int low, int high) {
  while (low < high) {
    const int middle = midpoint(low, high);
    if (is_after_change(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

int main(void) {
  printf("%d\n", find_change(1700000000, 1800000000));
  return 0;
}

// variants: asan
// record:
// exit 1
// $ sensorium doctor
// + signed.integer.overflow
// + (L|:)@add\b
// + midpoint\(low=1700000000, high=1800000000\)
// $ sensorium exceptions last
// + midpoint raise UndefinedBehaviorSanitizer\(.signed-integer-overflow
// + ^dispositions: uncaught 1$
