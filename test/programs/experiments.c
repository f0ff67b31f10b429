// What counts as a pass, what bounds an experiment, and what whatif refuses.

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

static int mode;

static int is_supported(void) {
  return mode == 0;  // @supported
}

static int twice(int number) {
  if (mode == 1)  // @loop
    for (;;) ++number;
  if (mode == 2)  // @fork
    for (;;) fork();
  if (mode == 3)  // @flood
    for (;;) printf("%1000000d", number);
  if (mode == 4)  // @eat
    for (;;) memset(malloc(1 << 24), 1, 1 << 24), usleep(1);
  if (mode == 5) exit(0);                       // @leave
  if (number > 100 || number < -100) return 0;  // @two
  if (number % 2 == 1) return number;           // @odd
  return 2 * number;
}

static double half(double number) { return number / 3; }

static double mean(double left, double right) {
  return half(left + right);  // @half
}

static void test_even(void) { CHECK(twice(4) == 8); }

static void test_odd(void) {
  if (!is_supported()) return;
  CHECK(twice(2) == 4);
  CHECK(twice(3) == 6);   // @first
  CHECK(twice(5) == 10);  // @second
}

static void test_mean(void) { CHECK(mean(1, 2) == 1.5); }

int main(void) {
  if (access("../mended", F_OK) == 0) return 0;
  test_even();
  test_mean();
  test_odd();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium runs | grep -o '^[0-9]*-[0-9a-f-]*' | tail -n 1 >run
// A test that skips its check, or leaves before it, has not passed.
// $ sensorium whatif last --at experiments.c:@supported --flip
// exit 3
// + ^test_odd is inconclusive: it ends without coming to the check that failed$
// $ sensorium whatif last --at experiments.c:@leave --flip
// exit 1
// + ^test_odd fails: it exits with 0$
// One that fails an earlier check has not either, and one that fails a later check has.
// $ sensorium whatif last --at experiments.c:@odd --nth 1 --flip
// exit 1
// $ sensorium whatif last --at experiments.c:@odd --nth 2 --flip
// + ^test_odd passes what failed before, but later the check at experiments.c:@second fails$
// $ sensorium whatif last --at experiments.c:@odd --force false --json
// + "result":"passes"
// + "evaluations_changed":3
// $ sensorium whatif last --task test_mean --at experiments.c:@half --return 1.5
// + ^test_mean passes$
// $ sensorium whatif last --task test_even --at experiments.c:@odd --flip
// exit 1
// Each of these ends at its limit.
// $ for line in @loop @fork @flood @eat; do sensorium whatif last --at experiments.c:$line --flip; done; ! pgrep -f "$(cd .. && pwd)/build.sensorium/ap[p]"
// 4x ^test_odd is inconclusive:
// $ sensorium whatif last --at experiments.c:@two --flip
// exit 2
// + ^error: experiments.c:@two is ambiguous.*experiments.c:@two:14, experiments.c:@two:30$
// $ sensorium whatif last --at experiments.c:@half --return 2
// exit 2
// + ^error: the case never reached a call whose scalar result is used
// $ sensorium whatif last --at experiments.c:@odd --nth 9 --flip
// exit 2
// + ^error: .* evaluates experiments.c:@odd 2 time\(s\)
// $ sensorium whatif last --task test_mean --at experiments.c:@half --return much
// exit 2
// + ^error: the call of half cannot give 'much'; it takes a number$
// $ sensorium whatif last --at experiments.c --flip; sensorium whatif last --at experiments.c:1 --flip --skip
// exit 2
// + ^error: --at takes FILE:LINE
// + ^error: whatif needs exactly one of
// $ sensorium explain last --task test_even
// exit 1
// $ for budget in 1500 4096; do (($(sensorium doctor --json --budget $budget | wc -c) <= budget)) || exit; done
// A change that passes the whole case ranks above one that passes only the first check.
// $ sensorium explain $(<run) --seconds 4
// + ^  1\. twice at experiments.c:@odd\n.*\n +the test passes if this condition is always false$
// Ctrl-C gives what there is, and leaves no trace.
// $ ls $SENSORIUM_DIR/traces >before
// $ set -m; sensorium explain $(<run) >said & until ls -d $SENSORIUM_DIR/experiments/*/[0-9]* &>/dev/null; do sleep 0.01; done; kill -INT $!; wait; cat said
// + ^interrupted: this is what was found so far
// + ^  1\. twice at
// $ ls $SENSORIUM_DIR/traces | diff before - && ls $SENSORIUM_DIR/experiments
// - .
// $ touch ../mended; echo >>../experiments.c; sensorium explain $(<run) --seconds 2
// exit 3
// + ^1 source file\(s\) changed since the original: experiments.c; these runs are of the sources as they are now$
// + ^the failure never came back
// $ ls $SENSORIUM_DIR/traces | diff before -
