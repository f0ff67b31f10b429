/* A mock fails on purpose in a case that passes, and only the runner sees what is wrong. */
#include <stdio.h>

#include "sums.h"

static int has_failed;
static int balance;

static int refuse(int turn) {
  if (turn > 0) {
    has_failed = 1;
    return -1;
  }
  return 0;
}
static void visit(void* turn) { refuse((*(int*)turn)++); }

static void ones(void) {
  int turn = 0;
  each_up_to(2, visit, &turn);
  balance = twice(1) - 2;
}
static void sevens(void) { balance = twice(7) - 14; }
static void nines(void) { balance = twice(9) - 18; }
static void (*const all[])(void) = {ones, sevens, nines};

static int run(int n) {
  all[n]();
  if (balance != 0) {
    printf("number %d failed: leaks\n", n);
    return 0;
  }
  return 1;
}

int main(void) { return run(0) * run(1) * run(2) != has_failed; }
