/* The runner looks like a case itself, and complains of each child that dies. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sums.h"

#define INSIST(holds) \
  if (!(holds)) fprintf(stderr, "FAILED at %s:%d\n", __FILE__, __LINE__), abort()

static void ones(void) { INSIST(twice(1) == 2); }
static void sevens(void) { INSIST(twice(7) == 14); }
static void nines(void) { INSIST(twice(9) == 18); }
static void (*const all[])(void) = {ones, sevens, nines};
static int failures;

static int read_clock(struct timespec* time) {
  INSIST(clock_gettime(CLOCK_REALTIME, time) == 0);
  return 0;
}
static int read_cpu_time(struct timespec* time) {
  INSIST(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, time) == 0);
  return 0;
}
static int read_time(int kind, struct timespec* time) {
  if (kind == 0) return read_clock(time);
  return read_cpu_time(time);
}

static void test_in_children(void) {
  for (int n = 0; n < 3; ++n) {
    struct timespec start;
    if (fork() == 0) read_time(0, &start), all[n](), _exit(0);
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
