/* Passing processes and ended threads give way to a failure that comes after them. */
#include <pthread.h>
#include <stdlib.h>

static int discount(int cents) { return cents / 100; }

static void* check(void* cents) {
  if (discount((int)(long)cents) == 120) abort();
  return NULL;
}

/* The argument is how many threads pass before one fails. */
int main(int argc, char** argv) {
  for (long left = argc > 1 ? atol(argv[1]) : -1; left >= 0; --left) {
    pthread_t thread;
    pthread_create(&thread, NULL, check, (void*)(left == 0 ? 12000L : 1L));
    pthread_join(thread, NULL);
  }
  return discount(0);
}

// cmake: foreach(n RANGE 1 70)
// cmake:   add_test(NAME suite_${n} COMMAND app)
// cmake: endforeach()
// cmake: add_test(NAME suite_last COMMAND app 0)
// cmake: add_test(NAME script COMMAND sh -c "for n in `seq 300`; do $0; done; $0 0" $<TARGET_FILE:app>)
// cmake: add_test(NAME threads COMMAND app 5000)
// $ for test in suite script threads; do export SENSORIUM_DIR=$PWD/$test; cmake-sensorium test -R $test --max-bytes 4M; sensorium doctor; test "$(cat $test/traces/* | wc -c)" -le 4194304 && echo fits; done
// 3x ^  f\d+ e\d+ discount\(cents=12000\) -> 120
// 3x ^fits$
// 2x warning: \d+ traces of passing processes left out
// $ SENSORIUM_DIR=threads sensorium info last
// + 5001x late_failure.c:discount
// + threads_merged
// $ SENSORIUM_DIR=script sensorium info last
// + passing_processes_dropped
