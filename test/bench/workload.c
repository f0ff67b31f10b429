/* `fib N` is nearly nothing but calls, 2 * F(N + 1) - 1 of them, and `fib2 N` makes as many on each
   of two threads; `fail N` is `fib N` with a failing exit. `loop N` completes three statements N
   times, and `wrong N` then aborts because of its result. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static void* print_fib(void* size) {
  printf("%ld\n", fib(atoi(size)));
  return NULL;
}

static unsigned long loop(long rounds) {
  unsigned long sum = 0;
  for (long i = 0; i < rounds; ++i) {
#line 1000 /* Where gdb is told to stop. */
    sum = sum * 31 + (unsigned long)i;
  }
  return sum;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  if (strcmp(argv[1], "loop") == 0) return printf("%lu\n", loop(atol(argv[2]))) < 0;
  if (strcmp(argv[1], "wrong") == 0 && loop(atol(argv[2])) != 1) abort();
  pthread_t other;
  const int has_other =
      strcmp(argv[1], "fib2") == 0 && pthread_create(&other, NULL, print_fib, argv[2]) == 0;
  print_fib(argv[2]);
  return has_other ? pthread_join(other, NULL) : strcmp(argv[1], "fail") == 0;
}
