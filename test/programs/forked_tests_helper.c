/* A runner that forks for each test has a helper which is named like a case. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int per_box(const int* sizes) { return sizes[0]; }  // @load

static const int sizes[] = {4};
static void test_no_sizes(void) { per_box(NULL); }
static void test_small(void) { per_box(sizes); }
static void (*const tests[])(void) = {test_no_sizes, test_small};

static int test_is_quiet(void) { return getenv("QUIET") != NULL; }
static int test_has_colours(void) { return getenv("COLOURS") != NULL; }

int main(void) {
  const int style = test_is_quiet() + test_has_colours();
  int failures = 0;
  for (int n = 0; n < 2; ++n) {
    int status = 0;
    if (fork() == 0) {
      tests[n]();
      _exit(0);
    }
    wait(&status);
    if (status != 0) {
      fprintf(stderr, "FAILED: test %d, style %d\n", n, style);
      ++failures;
    }
  }
  return failures;
}

// record:
// exit 1
// $ sensorium doctor
// + ^FAILED test_no_sizes: SIGSEGV at forked_tests_helper.c:@load$
// - test_is_quiet|test_has_colours
