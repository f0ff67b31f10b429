/* The allowance for passing tests is the invocation's, and does not depend on scheduling. */
#include <stdlib.h>

static int leaf(int n) { return n; }

int main(int argc, char** argv) {
  for (int n = 0; argc > 1 && n < atoi(argv[1]); ++n) leaf(n);
  return argc > 2;
}

// cmake: foreach(name a b c d e)
// cmake:   add_test(NAME ${name} COMMAND app 70000)
// cmake: endforeach()
// cmake: add_test(NAME z COMMAND app 90000 fail)
// $ cmake-sensorium test --retain cases; cmake-sensorium test --retain cases -j3; sensorium runs --all
// 6x events:140002 .*test: [abc]
// 4x events:2 .*test: [de]
// 2x events:180002 .*test: z
