/* The runner takes nothing and complains, as a case does. */
#include <stdio.h>

typedef struct {
  const char* title;
  void (*body)(int* turns);
} Entry;

static Entry entries[8];
static int count;
static int is_sound;

void add_case(const char* title, void (*body)(int*)) { entries[count++] = (Entry){title, body}; }

void expect(int holds, const char* claim) {
  if (!holds) {
    printf("FAIL: %s\n", claim);
    is_sound = 0;
  }
}

int go(void) {
  int failures = 0;
  int turns = 0;
  for (int n = 0; n < count; ++n) {
    const Entry entry = entries[n];
    is_sound = 1;
    entry.body(&turns);
    if (!is_sound) {
      printf("%s failed\n", entry.title);
      ++failures;
    }
  }
  return failures;
}
