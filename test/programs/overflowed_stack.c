// The stack runs out in `note`, which has the largest frame and no part in the recursion.

#include <string.h>

static void note(int depth) {
  char text[16000];
  memset(text, depth, sizeof text);
}

static int sum(int depth);

static int term(int depth) {
  note(depth);
  return sum(depth + 1);  // @term
}

static int sum(int depth) {
  return term(depth) + 1;  // @sum
}

static int parse(void) {
  return sum(0);  // @parse
}

int main(void) { return parse(); }

// variants: O0 asan
// $ ulimit -s 1024 && cmake-sensorium test
// exit 8
// $ sensorium doctor
// + ^  [12]\. term at overflowed_stack.c:@term\n.*\n +it is in the recursion that overflowed the stack$
// + ^  [12]\. sum at overflowed_stack.c:@sum\n.*\n +it is in the recursion that overflowed the stack$
// + ^  3\. parse at overflowed_stack.c:@parse\n.*\n +it was on the stack at the failure$
