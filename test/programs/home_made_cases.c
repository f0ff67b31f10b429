/* With --test-fn, each outermost call of a matching function is a case. */
#include <setjmp.h>

static jmp_buf failed;
static int failures;

static int half(int n) { return n / 2; }
static void expect(int holds) {
  if (!holds) longjmp(failed, 1);
}
static void test_inner(void) { expect(half(2) == 1); }
static void test_even(void) { test_inner(); }
static void test_odd(void) { expect(half(7) == 4); }
static void test_long(void) {
  for (int n = 0; n < 150000; ++n) half(n);
}
static void run(void (*test)(void)) {
  if (setjmp(failed) == 0) {
    test();
  } else {
    ++failures;
  }
}

int main(void) {
  run(test_even);
  run(test_odd);
  run(test_long);
  return failures;
}

// record: --test-fn 'test_*' --case test_long
// exit 1
// $ sensorium tree last --limit 20
// + task t1: test_even
// + task t2: test_odd.*FAILED
// - task t\d: test_inner|TRUNCATED
// $ sensorium grep last half --kind CALL --task test_odd
// + half\(n=7\)
// + matches: 1$
