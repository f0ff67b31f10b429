/* The first processes use up what a suite may store, so the last is only counted. */
#include <stdlib.h>

static int leaf(int n) {
  if (n < 0) {
    return 0;
  }
  return n;
}

int main(int argc, char** argv) {
  for (int n = 0; n < (argc > 1 ? atoi(argv[1]) : 0); ++n) leaf(n);
  return 0;
}

// cmake: add_test(NAME a_long COMMAND app 200000)
// cmake: add_test(NAME a_longer COMMAND app 300000)
// cmake: add_test(NAME b_short COMMAND app 1000)
// $ cmake-sensorium test -R '^._'
// + 3 traces: 501,003 calls counted
// $ sensorium runs | grep b_short | grep -oE '[0-9]{8}-\S+' > run && sensorium info $(cat run)
// + 1000x counted_processes.c:leaf  \(0 stored\)
// $ sensorium why $(cat run) --line counted_processes.c:6
// exit 3
// + in leaf may have run
// + sensorium refocus \S+ --focus leaf
// $ cmake-sensorium test -R b_short && sensorium why last --line counted_processes.c:6
// + in leaf did not run
