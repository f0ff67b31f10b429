/* A longjmp in a library without probes closes the frames that it leaves, and no others. */
#include <pthread.h>
#include <stdio.h>

void harness_fail(void);
int harness_run(void (*test)(void), int how);

static int after(int how) { return how; }
static void check(int holds) {
  if (!holds) harness_fail();  // @check
}
static void failing(void) { check(0); }
static void nesting(void) {
  after(harness_run(failing, 1) + 10);
  check(0);
}
static void* on_thread(void* unused) {
  after(harness_run(failing, 2) + 20);
  return unused;
}

int main(void) {
  pthread_t thread;
  for (int how = 0; how < 3; ++how) printf("%d", harness_run(failing, how) + after(how));
  printf("%d\n", harness_run(nesting, 0));
  pthread_create(&thread, NULL, on_thread, NULL);
  pthread_join(thread, NULL);
  return after(99) - 99;
}

// variants: O0 O2 static asan
// cmake: if(CMAKE_C_FLAGS MATCHES O2)
// cmake:   set(fortified -O2 -D_FORTIFY_SOURCE=2)
// cmake: endif()
// cmake: add_custom_command(OUTPUT harness.o COMMAND cc -c ${fortified} ${CMAKE_SOURCE_DIR}/harness.c)
// cmake: target_sources(app PRIVATE harness.o)
// record:
// + ^1231$
// $ sensorium tree last --depth 9
// 3x ^  f\d+ e\d+ failing\(\).*left by longjmp
// 3x ^  f\d+ e\d+ after\(how=[012]\) ->
// 6x check\(holds=0\).*left by longjmp at L@check$
// + ^  f\d+ e\d+ nesting\(\).*left by longjmp
// + ^    f\d+ e\d+ after\(how=11\) ->
// + ^    f\d+ e\d+ after\(how=21\) ->
// + ^  f\d+ e\d+ after\(how=99\) ->
// - unrecorded|\(open\)
