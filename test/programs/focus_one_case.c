/* With --case, statements are stored for that case and its children, though all cases run. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int sum_to(int last) {
  int sum = 0;
  for (int n = 1; n <= last; ++n) sum += n;
  return sum;
}

static void test_long(void) { sum_to(1000); }
static void test_short(void) {
  if (fork() == 0) _exit(sum_to(3) - 6);
  wait(NULL);
  sum_to(2);
}

int main(void) {
  test_long();
  test_short();
  test_long();
  return 0;
}

// $ cmake-sensorium run --test-fn 'test_*' app && sensorium runs | grep -Po '^ +\K\S+' | sort | head -1 >original
// $ sensorium refocus $(<original) --task test_short --focus sum_to 2>&1 | tee answer
// + MATCH
// $ for trace in "$SENSORIUM_DIR"/traces/*.db; do sensorium grep "$(basename "$trace" .db)" sum= --kind LINE; done; true
// + sum=6
// + sum=3
// - sum=10\b
// $ grep -Po '\d{8}-\d{6}-\w{6}' answer | grep -vf original | head -1 >rerun
// $ sensorium watch $(<rerun) --at sum_to --task test_short --expr 'sum == 10'
// exit 1
// $ sensorium watch $(<rerun) --at sum_to --task test_long --expr 'sum == 10'
// exit 3
// + kept only in the case test_short
// $ sensorium watch $(<rerun) --at sum_to --expr 'sum == 10'
// exit 3
