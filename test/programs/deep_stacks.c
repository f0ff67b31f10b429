/* Recursion that fits without probes fits with them: on the main thread, on a small one, after the
   limit is raised, and in the smallest frames that there are. The program still sees its own limit. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <threads.h>

static volatile long left;

static void descend(void) {
  if (--left > 0) descend();
  left += 0;
}

static void fill(long bytes) {
  left = bytes * 9 / 10 / 16;
  descend();
}

static void* on_small_thread(void* unused) {
  fill(48 << 10);
  return unused;
}

static int on_c11_thread(void* unused) {
  (void)unused;
  fill(8 << 20);
  return -7;
}

int main(int argc, char** argv) {
  (void)argv;
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  printf("limit %lu\n", (unsigned long)limit.rlim_cur);
  fill((long)limit.rlim_cur);

  pthread_t small;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_create(&small, &attributes, on_small_thread, NULL);
  pthread_join(small, NULL);
  if (argc == 1) return 0;

  thrd_t other;
  int result = 0;
  thrd_create(&other, on_c11_thread, NULL);
  thrd_join(other, &result);
  limit.rlim_cur *= 4;
  if (setrlimit(RLIMIT_STACK, &limit) == 0) fill((long)limit.rlim_cur);
  fflush(stdout);
  return result != -7 || system("ulimit -s") != 0;
}

// variants: O0 O2 static
// record:
// record: --tier off -- more
// record: --tier off --focus descend
