/* A fault whose handler never returns is a raise where it happened. It fails a test that it ends. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf way_out;
static char handler_stack[1 << 16];
static const char* mode;

static void on_fault(int number) {
  if (strcmp(mode, "exit") == 0) _exit(3);
  if (strcmp(mode, "again") == 0) {
    signal(number, SIG_DFL);
    raise(number);
  }
  siglongjmp(way_out, 1);
}

static int load(const volatile int* from) {
  return *from;  // @load
}
static int share(volatile int total, volatile int among) {
  return total / among;  // @share
}
static int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }
static int fine(int n) { return n; }

static void test_null(void) { load(NULL); }
static void test_zero(void) { share(6, fine(0)); }
static void test_deep(void) { descend(0); }
static void test_meant_to_abort(void) {
  if (sigsetjmp(way_out, 1) == 0) abort();  // @abort
}
static void test_fine(void) { fine(7); }

static int crashes(void (*test)(void)) {
  if (sigsetjmp(way_out, 1) != 0) return 1;
  test();
  return 0;
}

static void* overflow(void* failed) {
  const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
  sigaltstack(&stack, NULL);
  *(int*)failed = crashes(test_deep);
  return NULL;
}

int main(int argc, char** argv) {
  const struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};
  int failed = 0;
  mode = argc > 1 ? argv[1] : "";
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGFPE, &action, NULL);
  sigaction(SIGABRT, &action, NULL);
  if (strcmp(mode, "deep") == 0) {
    pthread_t thread;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 1 << 16);
    pthread_create(&thread, &small_stack, overflow, &failed);
    pthread_join(thread, NULL);
    return failed;
  }
  failed += crashes(test_null);
  failed += crashes(test_meant_to_abort);
  failed += crashes(test_zero);
  failed += crashes(test_fine);
  printf("%d\n", failed);
  return strcmp(mode, "tolerant") == 0 ? 0 : failed;
}

// record: --test-fn 'test_*'
// exit 2
// $ sensorium tree last
// + load\(from=nullptr\) .*SIGSEGV
// + test_null\(\) .*SIGSEGV
// + share\(total=6, among=0\) .*SIGFPE
// + fine\(n=7\) -> 7
// $ sensorium exceptions last
// + load raise SIGSEGV.* L@load$
// + test_meant_to_abort raise SIGABRT.* L@abort$
// + ^dispositions: ambiguous 3$
// - uncaught
// $ sensorium failures last
// + (?s)test_null.*SIGSEGV at caught_crashes.c:@load\b.*test_zero.*SIGFPE at caught_crashes.c:@share\b
// - test_meant_to_abort|test_fine|longjmp
// $ sensorium doctor --task test_zero
// + FAILED test_zero: SIGFPE at caught_crashes.c:@share$
// + share\(total=6, among=0\) at caught_crashes.c:@share$
// + fine\(n=0\) -> 0
// $ sensorium refocus last --focus fine
// + MATCH
// record: --test-fn 'test_*' -- tolerant
// $ sensorium doctor
// exit 1
// + nothing failed
// record: --test-fn 'test_*' -- exit
// exit 3
// $ sensorium doctor
// + FAILED test_null: SIGSEGV at caught_crashes.c:@load$
// record: --test-fn 'test_*' -- again
// exit 139
// $ sensorium doctor
// + FAILED test_null: SIGSEGV at caught_crashes.c:@load$
// record: --test-fn 'test_*' -- deep
// exit 1
// $ sensorium doctor
// + FAILED test_deep: SIGSEGV: stack overflow
