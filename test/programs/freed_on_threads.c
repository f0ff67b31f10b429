/* Blocks pass between threads, traced or not. None that is in use is said to be freed, and the
   allocator's own bytes are no difference between two runs. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void* mailbox;

static void in_use(const char* text) {}
static void dangling(const char* text) {}
static void release(long* block) { free(block); }

static void* trade(void* unused) {
  for (int round = 0; round < 2000; ++round) {
    char* text = strcpy(round % 2 == 0 ? malloc(16 + round % 200) : aligned_alloc(16, 32), "live");
    in_use(text);
    text = __atomic_exchange_n(&mailbox, text, __ATOMIC_ACQ_REL);
    if (text != NULL) in_use(text);
    free(text);
  }
  return unused;
}

int main(int argc, char** argv) {
  release(calloc(4, sizeof(long)));
  char* text = strdup("dead");
  free(text);
  dangling(text);
  if (argc > 1) return 0;

  pthread_t threads[3];
  for (int n = 0; n < 3; ++n) pthread_create(&threads[n], NULL, trade, NULL);
  for (int n = 0; n < 200; ++n) {
    /* This thread runs no traced code. */
    pthread_t copier;
    void* copy = NULL;
    pthread_create(&copier, NULL, (void* (*)(void*))strdup, "live");
    pthread_join(copier, &copy);
    in_use(copy);
    copy = realloc(copy, 1 << 12);
    free(copy);
  }
  for (int n = 0; n < 3; ++n) pthread_join(threads[n], NULL);
  return 0;
}

// variants: O2 asan tsan
// record:
// $ sensorium grep last dangling; sensorium info last; sensorium grep last 'text="live"' --limit 1
// + dangling\(text=\(freed\) by |heap_not_seen
// + ^matches: 12199\b
// record: -- briefly
// $ first=$(sensorium info last | awk 'NR == 1 { print $2 }'); cmake-sensorium run app -- briefly; sensorium diff $first last --values
