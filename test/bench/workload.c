/* Nearly nothing but calls: fib(n) makes 2 * F(n + 1) - 1 of them. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(int argc, char** argv) {
  printf("%ld\n", fib(argc > 1 ? atoi(argv[1]) : 1));
  return 0;
}
