/* No `test` in its path, and one function of checks beside the code under test. Built with -g. */
#include <stdio.h>

static int twice(int n) { return n == 7 ? 15 : 2 * n; }

static int failures;
#define CLAIM(title, holds) \
  do {                      \
    printf("%s: ", title);  \
    if (holds) {            \
      puts("fine");         \
    } else {                \
      puts("FAILED");       \
      ++failures;           \
    }                       \
  } while (0)

static int prove(void) {
  CLAIM("one", twice(1) == 2);
  CLAIM("seven", twice(7) == 14);
  CLAIM("nine", twice(9) == 18);
  return failures;
}

int main(void) { return prove(); }
