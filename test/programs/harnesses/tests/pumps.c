/* A case loops over callbacks that make checks, and is no runner for that. */
#include <stdio.h>

#include "sums.h"

static int failures;
static int number;
static int ticks;
static void (*listeners[1])(void);

static void on_tick(void) {
  ++ticks;
  if (twice(number) != 2 * number) printf("FAIL: %d doubles\n", number), ++failures;
}
static void pump(void) {
  for (int n = 0; n < 1; ++n) listeners[n]();
}

static void ones(void) {
  number = 1, listeners[0] = on_tick;
  pump();
  if (ticks != 1) puts("FAIL: no tick"), ++failures;
}
static void sevens(void) {
  number = 7, listeners[0] = on_tick;
  pump();
  if (ticks != 2) puts("FAIL: no tick"), ++failures;
}
static void nines(void) {
  number = 9, listeners[0] = on_tick;
  pump();
  if (ticks != 3) puts("FAIL: no tick"), ++failures;
}

int main(void) {
  ones();
  sevens();
  nines();
  return failures;
}
