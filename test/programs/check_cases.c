// Check's cases have its verdicts, whether or not it forks for them.
#include <check.h>
#include <signal.h>
#include <stdlib.h>

static int boxes(int items, int size) {
  if (size <= 0) abort();
  return items / size;
}

static void set_up(void) { boxes(0, 1); }
static void tear_down(void) { boxes(0, 2); }

START_TEST(rounds_up) { ck_assert_int_eq(boxes(13, 5), 3); }  // @rounds_up
END_TEST
START_TEST(divides) { ck_assert(boxes(12, _i) * _i == 12); }  // @divides
END_TEST
START_TEST(rejects_no_size) { boxes(1, 0); }
END_TEST
START_TEST(leaves) { exit(boxes(7, 1)); }
END_TEST
START_TEST(should_abort) { boxes(1, 1); }
END_TEST

int main(void) {
  Suite* suite = suite_create("packing");
  TCase* tests = tcase_create("core");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_test(tests, rounds_up);
  tcase_add_loop_test(tests, divides, 4, 7);
  suite_add_tcase(suite, tests);
  TCase* deaths = tcase_create("deaths");
  tcase_add_test_raise_signal(deaths, rejects_no_size, SIGABRT);
  tcase_add_exit_test(deaths, leaves, 7);
  tcase_add_test_raise_signal(deaths, should_abort, SIGABRT);
  suite_add_tcase(suite, deaths);
  SRunner* runner = srunner_create(suite);
  srunner_run_all(runner, CK_VERBOSE);
  const int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed;
}

// variants: O0 O2 other-clang
// cmake: find_package(PkgConfig REQUIRED)
// cmake: pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
// cmake: target_link_libraries(app PRIVATE PkgConfig::CHECK)
// record:
// exit 3
// $ ls "$SENSORIUM_DIR/traces" | cut -d. -f1 | xargs -n 1 sensorium info
// 3x tasks: 1  failed 1$
// 4x tasks: 1  passed 1$
// + rounds_up  FAILED
// + divides:5  FAILED
// + should_abort  FAILED
// + check_cases.c:@rounds_up.*Assertion 'boxes\(13, 5\) == 3' failed: boxes\(13, 5\) == 2, 3 == 3
// + check_cases.c:@divides.*Assertion 'boxes\(12, _i\) \* _i == 12' failed
// $ CK_FORK=no CK_RUN_CASE=core cmake-sensorium run app; sensorium info last
// + Checks: 4, Failures: 2
// + tasks: 4  failed 2  passed 2$
// + rounds_up  FAILED
// + divides:5  FAILED
// $ sensorium tree last --task rounds_up
// + (?s)boxes\(items=13, size=5\) -> 2.*tear_down
// - set_up|items=12
// $ cmake-sensorium run --case divides:6 app
// + Checks: 1, Failures: 0
// $ cmake-sensorium test --case absent
// exit 2
