/* With no room under --max-bytes even for its stack, the program runs on, and the loss is named. */
#include <stdio.h>

static int leaf(int n) { return n & 1; }
static int descend(int depth) { return depth == 0 ? 0 : descend(depth - 1) + 1; }

int main(int argc, char** argv) {
  int sum = argc > 1 ? descend(100000) : 0;
  for (int n = 0; n < 90000; ++n) sum += leaf(n);
  printf("%d\n", sum);
  return 0;
}

// record: --max-bytes 4M -- deep
// $ sensorium info last; test "$(cat "$SENSORIUM_DIR"/traces/* | wc -c)" -le 4194304
// + calls_without_room
// + max_bytes
