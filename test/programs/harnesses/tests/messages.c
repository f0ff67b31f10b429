/* A case returns its complaint, and the first ends the run. */
#include <stdio.h>

#include "sums.h"

#define CLAIM(words, holds) \
  if (!(holds)) return words
#define RUN(one)                 \
  do {                           \
    const char* message = one(); \
    ++run;                       \
    if (message) {               \
      putchar('F');              \
      return message;            \
    } else {                     \
      putchar('.');              \
    }                            \
  } while (0)

static int run;

static const char* ones(void) {
  CLAIM("one doubles", twice(1) == 2);
  return 0;
}
static const char* sevens(void) {
  CLAIM("seven doubles", twice(7) == 14);
  return 0;
}
static const char* nines(void) {
  CLAIM("nine doubles", twice(9) == 18);
  return 0;
}
static const char* all(void) {
  RUN(ones);
  RUN(sevens);
  RUN(nines);
  return 0;
}

int main(void) {
  const char* message = all();
  puts(message ? message : "ALL PASSED");
  return message != 0;
}
