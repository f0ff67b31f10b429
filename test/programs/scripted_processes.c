/* One test starts many passing processes, which must leave room for a late one that fails. */
#include <stdlib.h>

static int leaf(int n) { return n; }

int main(int argc, char** argv) {
  for (int n = 0; n < 10000; ++n) leaf(n);
  return argc > 1 ? atoi(argv[1]) : 0;
}

// cmake: add_test(NAME script COMMAND sh -c "for n in `seq 30`; do $0; sleep 0.3; done; $0 3" $<TARGET_FILE:app>)
// $ cmake-sensorium test -R script --max-bytes 128M
// exit 8
// + 31 traces
// $ sensorium info last
// + app 3$
// + CALL 10001
