/* Each case runs in a child, which exits with 0 and reports through a pipe. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sums.h"

static char failed;
#define CHECK(holds) \
  if (!(holds)) failed = 1, fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #holds)

static void ones(void) { CHECK(twice(1) == 2); }
static void sevens(void) { CHECK(twice(7) == 14); }
static void nines(void) { CHECK(twice(9) == 18); }
static void (*const all[])(void) = {ones, sevens, nines};

int main(void) {
  int status = 0;
  for (int n = 0, ends[2]; n < 3 && pipe(ends) == 0; ++n) {
    if (fork() == 0) {
      all[n]();
      exit(write(ends[1], &failed, 1) != 1);
    }
    char answer;
    if (read(ends[0], &answer, 1) != 1 || answer) {
      printf("number %d FAILED\n", n);
      status = 1;
    }
    wait(NULL);
  }
  return status;
}
