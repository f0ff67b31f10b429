/* Each style of home-made harness in harnesses/ has the cases `ones`, `sevens` and `nines`, of which
   the second fails. This program is no test, though it takes steps in turn that print errors. */
#include <stdio.h>
#include <stdlib.h>

#include "sums.h"

static int number;
static int errors;

static void load(void) {
  if (number < 0) {
    fprintf(stderr, "error: failed to load %d\n", number);
    ++errors;
  }
}
static void save(void) {
  if (printf("%d\n", twice(number)) < 0) {
    fprintf(stderr, "error: failed to save\n");
    exit(2);
  }
}

int main(int count, char** arguments) {
  number = count > 1 ? atoi(arguments[1]) : -1;
  load();
  save();
  return errors;
}

// cmake: include(targets.cmake)
// cmake: target_link_libraries(app sums)
// cmake: add_test(NAME told COMMAND ${CMAKE_SOURCE_DIR}/examples.sh $<TARGET_FILE:app>)
// cmake: add_test(NAME untold COMMAND ${CMAKE_SOURCE_DIR}/examples.sh $<TARGET_FILE:app> quiet)
// cmake: add_test(NAME numbered COMMAND ${CMAKE_SOURCE_DIR}/numbered.sh $<TARGET_FILE:app>)
// cmake: add_test(NAME signed COMMAND ${CMAKE_SOURCE_DIR}/numbered.sh $<TARGET_FILE:app> after)
// $ cmake-sensorium test -R app; sensorium doctor && sensorium tree last
// + ^FAILED app: exit 1
// - task t|inferred|assertion
// $ cmake-sensorium exec -- ../build.sensorium/bin/messages >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/messages.c:\d+
// + ^cases inferred from calls by name;
// + \| seven doubles$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/suites >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/suites.c:\d+
// + ^cases inferred from calls by name;
// + \| FAIL sevens at \d+$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/jumps >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens:
// + ^cases inferred from their registration;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/tap >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/tap.c:13
// + ^cases inferred from calls by name;
// + \| not ok 2 - seven doubles$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/codes >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/codes.c:9
// + ^cases inferred from calls by name;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/truths >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens:
// + ^cases inferred from a table;
// + \| number 1 FAILED$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/mocks >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens:
// + ^cases inferred from a table;
// + \| number 1 failed: leaks$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/vendored >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens:
// + ^cases inferred from calls by name;
// + \| check: FAIL$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/successes >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens:
// + ^cases inferred from a table;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/counters >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/counters.c:16
// + ^cases inferred from calls by name;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/asserts >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: SIGABRT
// + ^cases inferred from calls by name;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/forks >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/forks.c:\d+
// + ^cases inferred from a table;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ cmake-sensorium exec -- ../build.sensorium/bin/throws >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: .* at \S*tests/throws.cc:26$
// + ^cases inferred from their registration;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/far_cases >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/far/cases.c:16
// + ^cases inferred from calls by name;
// + \| 15 is not 14$
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/far_helpers >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/shared_file >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*shared_file.c:14
// + ^cases inferred from calls by name;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/registered >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion at \S*tests/registered.c:9
// + ^cases inferred from their registration;
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/registered First >/dev/null 2>&1; sensorium tree last
// 2x ^task t\d: sevens +FAILED
// 2x ^task t\d: \w+ +passed
// $ cmake-sensorium exec -- ../build.sensorium/bin/variants >/dev/null 2>&1; sensorium doctor
// + ^FAILED test_sevens: SIGABRT
// + twice\(n=7\) -> 15
// - twice\(n=(0|1|-7)\)|also
// $ sensorium tree last
// + task t1: test_ones
// + task t2: test_sevens
// + task t3: test_sevens
// - task t4
// $ cmake-sensorium exec -- ../build.sensorium/bin/one_function >/dev/null 2>&1; sensorium doctor
// + ^FAILED one_function: assertion at \S*one_function.c:20
// + twice\(n=7\) -> 15
// - twice\(n=9\)|inferred|also
// $ cmake-sensorium exec -- ../build.sensorium/bin/pumps >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion
// + twice\(n=7\) -> 15
// - twice\(n=[19]\)|also
// $ sensorium tree last
// + task t1: ones
// + task t2: sevens
// + task t3: nines
// - task t4
// $ cmake-sensorium exec --test-fn 's*' -- ../build.sensorium/bin/tap >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: assertion
// - inferred
// $ sensorium tree last
// 1x ^task t
// $ cmake-sensorium exec -- ../build.sensorium/bin/in_main >/dev/null 2>&1; sensorium doctor
// + ^FAILED in_main: assertion at \S*tests/in_main.c:16$
// + ^also: assertion at \S*tests/in_main.c:18: failed: twice\(3\) == 5$
// + twice\(n=7\) -> 15
// 1x ^also
// - inferred|n=149
// $ cmake-sensorium exec -- ../build.sensorium/bin/unseen >/dev/null 2>&1; sensorium doctor
// + ^cannot tell which test case failed
// - twice\(
// $ cmake-sensorium test -R '^told' >/dev/null 2>&1; sensorium doctor
// + ^FAILED told:
// + 3 processes, its report is inferred to be about this one
// + twice\(n=7\) -> 15
// - also
// $ cmake-sensorium test -R numbered >/dev/null 2>&1; sensorium doctor; sensorium doctor --json
// + Example 7 \(in numbered\)
// + Example 8 \(in numbered\)
// + "title": ?"Example 7"
// $ cmake-sensorium test -R signed >/dev/null 2>&1; sensorium doctor
// + ^FAILED signed:
// - Example . \(in
// $ cmake-sensorium exec -- ../build.sensorium/bin/blocks >/dev/null 2>&1; sensorium doctor
// + ^FAILED it doubles seven \(in blocks\): assertion at \S*tests/blocks.c:31$
// $ cmake-sensorium exec -- ../build.sensorium/bin/blocks outer >/dev/null 2>&1; sensorium doctor
// + ^FAILED given a doubler \(in blocks\): assertion at \S*tests/blocks.c:34$
// $ cmake-sensorium exec -- ../build.sensorium/bin/headings >/dev/null 2>&1; sensorium doctor
// + ^FAILED seven \(in by_heading\): assertion at \S*tests/headings.cc:21$
// $ cmake-sensorium exec -- ../build.sensorium/bin/headings input >/dev/null 2>&1; sensorium doctor
// + ^FAILED by_input: assertion
// $ cmake-sensorium exec -- ../build.sensorium/bin/titled >/dev/null 2>&1; sensorium doctor
// + ^FAILED it doubles seven \(in case_26\): assertion
// $ cmake-sensorium exec -- ../build.sensorium/bin/forking_runner >/dev/null 2>&1; sensorium doctor
// + ^FAILED sevens: SIGABRT
// + twice\(n=7\) -> 15
// - test_in_children: assertion
// $ sensorium tree $(sensorium doctor | sed -n 's/^run //p')
// + task t1: sevens
// $ cmake-sensorium test -R untold >/dev/null 2>&1; sensorium doctor
// + ^cannot tell which of the test's 3 processes
// - twice\(
