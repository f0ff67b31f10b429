/* A program keeps its own allocator, even from an archive, and the trace says that it was unseen. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t measure(const char* text) { return strlen(text); }

int main(void) {
  char* first = strdup("first");
  free(first);
  char* second = malloc(6);
  printf("%td apart, %zu\n", second - first, measure(first));
  return 0;
}

// variants: O0 static
// cmake: add_library(arena STATIC arena.c)
// cmake: target_link_libraries(app arena)
// record: --exclude arena.c
// + ^16 apart, 5$
// $ sensorium tree last; sensorium info last
// + measure\(text="first"\)
// + heap_not_seen
