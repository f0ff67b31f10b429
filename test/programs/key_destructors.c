/* Calls are recorded in every round of a thread's key destructors. */
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t key;
static int crashes;

static void clean(long round) {
  if (crashes && round == 4) abort();
}

static void destroy(void* round) {
  clean((long)round);
  pthread_setspecific(key, (char*)round + 1);
}

static void* work(void* unused) {
  pthread_setspecific(key, (void*)1);
  return unused;
}

int main(int argc, char** argv) {
  crashes = argc > 1;
  pthread_key_create(&key, destroy);
  for (int n = 0; n < 5; ++n) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
  }
  return 0;
}

// variants: O0 static
// record:
// $ sensorium grep last 'clean(round=4)'; sensorium info last
// + ^matches: 5$
// + 20x key_destructors.c:clean
// - calls_without_room|live threads
// record: -- crash
// exit 134
// $ sensorium doctor
// + clean\(round=4\)
