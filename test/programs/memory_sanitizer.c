/* MemorySanitizer starts beside the runtime, and reports the program's faults and no others. */
#include <stdio.h>
#include <stdlib.h>

struct point {
  int x, y;
};

static int pick(const struct point* point, int wants_x) { return wants_x ? point->x : point->y; }

int main(int argc, char** argv) {
  struct point* point = malloc(sizeof *point);
  int sum = 0;
  point->x = 1;
  for (int n = 0; n < 120000; ++n) sum += pick(point, 1);
  printf("%d\n", sum);
  if (argc > 1 && pick(point, 0) > 0) puts("above");
  return 0;
}

// variants: msan
// record:
// $ cmake-sensorium run app -- unset; sensorium doctor last
// + ^FAILED app: MemorySanitizer at memory_sanitizer.c:
