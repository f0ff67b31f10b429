// Question: why do two tallies start from rubbish?
// Answer: new_tally does not clear what it allocates, and count_odd does not set its counter.
// Cause: count_odd

#include <stdlib.h>
#include <string.h>

#include "harness.h"

static int* new_tally(void) {
  return malloc(200);  // @allocate
}

static int count_odd(const int* numbers, int count) {
  int odd[4096];  // @declare
  for (int index = 0; index < count; ++index) odd[0] += numbers[index] % 2;
  return odd[0];
}

// These two leave something behind, so that the faults show every time.
static void use_heap(void) { free(memset(malloc(200), 0x5a, 200)); }
static void use_stack(void) {
  volatile char scratch[32768];
  for (size_t index = 0; index < sizeof scratch; ++index) scratch[index] = 0x5a;
}

static void test_heap(void) {
  use_heap();
  CHECK(new_tally()[20] == 0);
}
static void test_stack(void) {
  use_stack();
  CHECK(count_odd((const int[]){3, 4, 5}, 3) == 2);
}

int main(void) {
  test_heap();
  test_stack();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium runs | grep -o '^[0-9]*-[0-9a-f-]*' | tail -n 1 >run
// $ sensorium explain $(<run) --task test_heap --seconds 3
// + ^  1\. new_tally at uninitialised.c:@allocate\n.*\n +the test passes if the memory that is allocated here starts as zero$
// $ sensorium explain $(<run) --task test_stack --seconds 3
// + ^  1\. count_odd at uninitialised.c:@declare\n.*\n +the test passes if odd, declared here, starts as zero$
