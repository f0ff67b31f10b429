/* What each process needs for its counts adds up, and must not take the room of a late failure. */
#include <stdlib.h>

struct Reading {
  int degrees;
};

static int is_warm(const struct Reading* reading) { return reading->degrees > 20; }

int main(int argc, char** argv) {
  if (argc == 1) return 0;
  for (int n = 0; n < 500; ++n) is_warm(&(struct Reading){n});
  return is_warm(&(struct Reading){atoi(argv[1])});
}

// cmake: add_test(NAME script COMMAND sh -c "for n in `seq 100`; do $0; done; $0 731" $<TARGET_FILE:app>)
// $ cmake-sensorium test -R script --max-bytes 32M
// exit 8
// + 101 traces
// $ test "$(cat "$SENSORIUM_DIR"/traces/* | wc -c)" -le 33554432
// The index that the driver leaves is the one that reading the traces would give.
// $ sort "$SENSORIUM_DIR"/runs.index > left && rm "$SENSORIUM_DIR"/runs.index && sensorium runs >/dev/null && sort "$SENSORIUM_DIR"/runs.index | cmp - left
// $ sensorium doctor
// + degrees=731
// - untimed
