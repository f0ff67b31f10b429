// Question: why does the test fail in about half of its runs?
// Answer: choose_server goes by a random bit, and the second server has an old price.
// Cause: choose_server

#include <sys/random.h>

#include "harness.h"

static int old_price(void) { return 90; }
static int new_price(void) { return 95; }

static int choose_server(void) {
  unsigned char toss = 0;
  getrandom(&toss, 1, 0);
  if (toss % 2 == 0) return old_price();  // @toss
  return new_price();
}

static void test_new(void) { CHECK(new_price() == 95); }
static void test_any(void) { CHECK(choose_server() == 95); }

int main(void) {
  test_new();
  test_any();
  return failures != 0;
}

// $ for try in {1..40}; do cmake-sensorium test || exit; done
// exit 8
// Sixteen runs all fail once in 65,536 times, so this asks twice.
// $ for try in 1 2; do sensorium explain --seconds 300 | tee said; grep -q flaky said && break; done
// + ^flaky: unchanged, it failed [1-9]\d* of \d+ runs
// + ^  1\. choose_server at flaky_choice.c:@toss\n.*\n +runs first part here: those that fail find this condition true;
// $ sensorium doctor last
// + ^  1\. choose_server at
