// Experiments under a framework that forks, one that jumps, a script, a pattern of ctest's, and
// a harness that tells nothing of its cases.

#include <check.h>

int days_in(int month);

START_TEST(january) { ck_assert_int_eq(days_in(1), 31); }
END_TEST
START_TEST(august) { ck_assert_int_eq(days_in(8), 31); }
END_TEST

int main(void) {
  Suite* suite = suite_create("calendar");
  TCase* cases = tcase_create("months");
  tcase_add_test(cases, january);
  tcase_add_test(cases, august);
  suite_add_tcase(suite, cases);
  SRunner* runner = srunner_create(suite);
  srunner_run_all(runner, CK_SILENT);
  return srunner_ntests_failed(runner) != 0;
}

// cmake: find_package(PkgConfig)
// cmake: pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
// cmake: add_library(calendar calendar.c)
// cmake: target_link_libraries(app calendar PkgConfig::CHECK)
// cmake: foreach(name cmocka_test silent_test tool)
// cmake:   add_executable(${name} ${name}.c)
// cmake:   target_link_libraries(${name} calendar cmocka)
// cmake: endforeach()
// cmake: add_test(NAME cmocka COMMAND cmocka_test)
// cmake: add_test(NAME silent COMMAND silent_test)
// cmake: add_test(NAME script COMMAND sh ${CMAKE_SOURCE_DIR}/examples.sh $<TARGET_FILE:tool>)
// cmake: add_test(NAME pattern COMMAND sh -c "echo 8 | $<TARGET_FILE:tool>")
// cmake: set_tests_properties(pattern PROPERTIES PASS_REGULAR_EXPRESSION "has 3[1-9] d")
// $ for name in app cmocka script pattern; do cmake-sensorium test -R "^$name$" --explain; done >said; cat said
// 4x ^  1\. days_in at calendar.c:3\n.*\n +.*the test passes if it is true$
// - so no trace was written
// $ grep -o 'sensorium whatif .*' said | sh -e
// 6x ^\S+ passes$
// A slow start loses no cure.
// $ install -D ../stalling-bwrap.sh slow/bwrap; PATH=$PWD/slow:$PATH cmake-sensorium test -R pattern --explain
// exit 8
// + ^  1\. days_in at calendar.c:3\n.*\n +.*the test passes if it is true$
// The case that a harness forked second is its first child when it runs alone.
// $ cmake-sensorium test -R app; sensorium refocus $(sensorium runs | awk '/exit:1 .* child$/ {print $1}' | tail -n 1) --task august --focus days_in
// + ^refocus verdict: MATCH
// $ cmake-sensorium test -R silent; sensorium doctor
// + ^cannot tell which test case failed
// - ^suspects
// + ^  sensorium explain \S+$
// $ sensorium explain
// + ^FAILED test_august: the test fails when only this case runs
// + ^  1\. days_in at calendar.c:3$
