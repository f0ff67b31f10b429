/* The runner looks like a case itself, and complains of each child that dies. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sums.h"

#define INSIST(holds) \
  if (!(holds)) fprintf(stderr, "FAILED at %s:%d\n", __FILE__, __LINE__), abort()

static void ones(void) { INSIST(twice(1) == 2); }
static void sevens(void) { INSIST(twice(7) == 14); }
static void nines(void) { INSIST(twice(9) == 18); }
static void (*const all[])(void) = {ones, sevens, nines};
static int failures;

static void test_in_children(void) {
  for (int n = 0; n < 3; ++n) {
    if (fork() == 0) all[n](), _exit(0);
    int status = 0;
    wait(&status);
    if (status != 0) printf("FAILED at %s:%d\n", __FILE__, __LINE__), ++failures;
  }
}

static void test_nothing_is_left(void) { INSIST(wait(0) < 0); }

int main(void) {
  test_in_children();
  test_nothing_is_left();
  return failures;
}
