/* A harness of the project's own forks for each test. Two children die, and one was meant to. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int per_box(const int* sizes, int size) {
  if (size < 0) abort();
  return sizes[size];  // @load
}

static const int sizes[] = {4, 8};
static void test_refuses(void) { per_box(sizes, -1); }
static void test_no_sizes(void) { per_box(NULL, 0); }
static void test_small(void) { per_box(sizes, 0); }

static const struct {
  const char* name;
  void (*run)(void);
  int signal;
} tests[] = {
    {"refuses", test_refuses, SIGABRT}, {"no_sizes", test_no_sizes, 0}, {"small", test_small, 0}};

int main(void) {
  int failures = 0;
  for (int n = 0; n < 3; ++n) {
    int status = 0;
    if (fork() == 0) {
      tests[n].run();
      _exit(0);
    }
    wait(&status);
    if (WTERMSIG(status) != tests[n].signal) {
      fprintf(stderr, "FAILED: %s\n", tests[n].name);
      ++failures;
    }
  }
  return failures;
}

// record:
// exit 1
// $ sensorium doctor
// + ^FAILED test_no_sizes: SIGSEGV at forked_tests.c:@load$
// + per_box\(sizes=nullptr, size=0\)
// - test_refuses|SIGABRT
