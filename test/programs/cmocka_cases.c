// cmocka's cases have its verdicts, and a failed check has the calls that were open when it failed.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// After those, which it needs.
#include <cmocka.h>

static int seconds(int hours) { return hours * 360; }
static void expect_seconds(int hours, const int* wanted) {
  assert_int_equal(seconds(hours), *wanted);  // @seconds
}
static int next_reading(void) { return (int)mock(); }  // @mock

static int open_clock(void** state) { return seconds(0); }
static int close_clock(void** state) { return seconds(-1) > 0; }
static int refuse(void** state) { return 3; }

static void wrong(void** state) {
  const int wanted = 7200;
  expect_seconds(2, &wanted);
}
static void right(void** state) { assert_true(seconds(*(int*)*state) > 0); }
static void skipped(void** state) { skip(); }
static void leaks(void** state) { test_malloc(8); }
static void runs_dry(void** state) { next_reading(); }
static void gives_up(void** state) { fail_msg("after %d tries", 4); }  // @gives_up
static void crashes(void** state) { raise(SIGSEGV); }
static void jumps_itself(void** state) {
  jmp_buf own;
  if (setjmp(own) == 0) longjmp(own, 1);
  expect_assert_failure(mock_assert(0, "never", __FILE__, __LINE__));
}

// A listener must not use what a test has mocked.
int __wrap_snprintf(char* to, size_t size, const char* format, ...) { __builtin_trap(); }

int main(int argc, char** argv) {
  int five = 5, six = 6;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(wrong, open_clock, close_clock),
      {"right_with_5", right, NULL, NULL, &five},
      {"right_with_6", right, NULL, NULL, &six},
      cmocka_unit_test(skipped),
      cmocka_unit_test(runs_dry),
      cmocka_unit_test(gives_up),
      cmocka_unit_test(crashes),
      cmocka_unit_test(jumps_itself),
      {"never_set_up", right, refuse, NULL, NULL},
      cmocka_unit_test(leaks),
  };
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  return cmocka_run_group_tests(tests, open_clock, close_clock);
}

// variants: O0 O2 asan
// cmake: target_link_libraries(app PRIVATE cmocka -Wl,--wrap=snprintf)
// record:
// exit 6
// $ sensorium info last
// + \bwrong\b.*FAILED
// + tasks: 10  failed 6  passed 3  skipped 1$
// + crashes.*FAILED
// + never_set_up.*FAILED
// + leaks.*FAILED
// $ sensorium failures last
// + cmocka_cases.c:@seconds\b(?s:.*)720 != 7200
// + cmocka_cases.c:@mock\b(?s:.*)the mock next_reading has no value left
// + cmocka_cases.c:@gives_up\b(?s:.*)ERROR: after 4 tries
// + the setup returned 3
// + left a block allocated
// - jumps_itself
// $ sensorium doctor --task wrong
// + expect_seconds\(hours=2, wanted=.*7200
// + seconds\(hours=2\) -> 720
// $ sensorium tree last --task wrong
// + (?s)open_clock.*wrong\(.*close_clock
// 1x close_clock
// $ cmake-sensorium run app -- '*_6' && sensorium tree last --task right_with_6
// + seconds\(hours=6\)
// $ cmake-sensorium run --case right_with_5 app && sensorium grep last seconds --kind CALL
// + Running 1 test
// + hours=5
// $ cmake-sensorium test --case absent
// exit 2
