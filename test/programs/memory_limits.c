/* The runtime's memory counts against none of the program's limits, and they still bind. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int step(int n) { return n + 1; }

static void* work(void* unused) {
  for (int n = 0; n < 90000;) n = step(n);
  return unused;
}

static void work_on_a_thread(size_t stack) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack);
  printf("thread %d\n", pthread_create(&thread, &attributes, work, NULL));
  pthread_join(thread, NULL);
}

static int fits(size_t megabytes) {
  void* room = mmap(NULL, megabytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, megabytes << 20) == 0;
}

static void limit_space(void) {
  struct rlimit limit = {64 << 20, 64 << 20};
  setrlimit(RLIMIT_AS, &limit);
  printf("%d %d\n", fits(56), fits(64));
  work_on_a_thread(8 << 20);
  getrlimit(RLIMIT_AS, &limit);
  printf("%d %d %lu\n", fits(48), fits(128), (unsigned long)limit.rlim_max);
  fflush(stdout);
  execlp("sh", "sh", "-c", "ulimit -v", NULL);
}

static void lock_memory(void) {
  const struct rlimit limit = {8 << 20, 8 << 20};
  struct rusage usage;
  setrlimit(RLIMIT_MEMLOCK, &limit);
  if (getuid() == 0 && setuid(65534) != 0) return;
  printf("locked %d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
  work_on_a_thread(64 << 10);
  getrusage(RUSAGE_SELF, &usage);
  printf("small %d\n", usage.ru_maxrss < 40000);
}

int main(int argc, char** argv) {
  argc > 1 && strcmp(argv[1], "lock") == 0 ? lock_memory() : limit_space();
  return 0;
}

// variants: O0 static
// record:
// + ^1 0\nthread 0\n1 0 67108864\n65536$
// $ sensorium grep last step --kind CALL | grep -c . && sensorium info last
// - without_room
// record: -- lock
// + ^thread 0\nsmall 1$
// + 90,00\d calls counted
