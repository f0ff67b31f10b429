/* The tests are nested blocks, and all of them are the argument of one macro. */
#include <stdio.h>

#include "sums.h"

static int failures;
static const char* running;

static int begin_block(const char* title) {
  running = title;
  return 1;
}

static void report(const char* file, int line) {
  printf("FAILED at %s:%d\n", file, line);
  ++failures;
}

#define SO(holds) \
  if (!(holds)) report(__FILE__, __LINE__)
#define BLOCK(title, code) \
  if (begin_block(title)) code
#define PROGRAM(code) \
  int main(int count, char** values) { code return failures; }

// clang-format off
PROGRAM({
  BLOCK("given a doubler", {
    BLOCK("it doubles one", { SO(twice(1) == 2); });
    BLOCK("it doubles seven", {
      if (count == 1) SO(twice(7) == 14);
    });
    BLOCK("it doubles nine", { SO(twice(9) == 18); });
    if (count > 1) SO(twice(7) == 14);
  });
})
