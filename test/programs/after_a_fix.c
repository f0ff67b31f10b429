/* After a fix, diff and refocus lead with the verdicts, and find the results that differ again
   after calls that were added, removed, moved or wrapped. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FIXED
#define FIXED 0
#endif

static int failures;
#define CHECK(condition)                                 \
  if (!(condition)) {                                    \
    printf("%s:%d: check failed\n", __FILE__, __LINE__); \
    ++failures;                                          \
  }

int coats(void) { return 2; }
int area(int width) { return width * 25; }
int weigh(int litres) { return litres % 7; }
void trace_step(int step) {}
const char* origin(void) { return __FILE__; }
struct arena {
  char bytes[16];
};
void link_arena(struct arena* arena) {
  const size_t link = (size_t)arena | 0x01010101; /* A zero byte would end it as a text. */
  memcpy(arena->bytes, &link, sizeof link);
}
int tins(int litres) { return (litres + (FIXED ? 749 : 0)) / 750; }
int checked_tins(int litres) { return litres < 0 ? 0 : tins(litres); }

int order(int width) {
  int layers = FIXED ? 0 : coats();
  const int litres = area(width);
  for (int n = 0; n < 300; ++n) {
    if (n == (FIXED ? 40 : 200)) trace_step(n);
    if (!FIXED || n % 100 != 50) weigh(n);
  }
  if (FIXED) layers = coats();
  origin();
  struct arena arena = {0};
  link_arena(&arena);
  return (FIXED ? checked_tins : tins)(litres * layers);
}

void test_wall(void) { CHECK(order(30) == 2); }
void test_hall(void) { CHECK(order(31) == 3); }
void test_area(void) { CHECK(area(2) == 50); }

int main(void) {
  int* block = malloc(sizeof *block);
  printf("at %p and %p, or %lu\n", (void*)block, (void*)&block, (unsigned long)block);
  free(block);
  test_wall();
  test_hall();
  test_area();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium info last | awk 'NR == 1 {print $2}' > broken; sensorium refocus last --focus tins
// + ^licence: verified against .*the same captured output, but for addresses
// - changed from|results
// The fix is made in another checkout.
// $ mkdir ../../other && cp ../CMakeLists.txt ../../other && sed 's/define FIXED 0/define FIXED 1/' ../after_a_fix.c > ../../other/after_a_fix.c
// $ cmake-sensorium test -B ../../other && sensorium info last | awk 'NR == 1 {print $2}' > fixed
// $ sensorium diff $(<broken) $(<fixed)
// exit 1
// + ^changed from A to B:\n  test_hall: failed -> passed\nresults that differ.*\n  in test_hall:\n    A: .* tins\(litres=1550\) -> 2\n    B: .* tins\(litres=1550\) -> 3\n    A: .* order\(width=31\) -> 2\n    B: .* order\(width=31\) -> 3\n  the same results, from other calls \(1\): test_wall$
// + ^  coats: moved in 2 stream\(s\)$
// + ^  checked_tins: 0 in A, 2 in B, over 2 case\(s\)$
// + ^  weigh: 600 in A, 594 in B, over 2 case\(s\)$
// + ^verdict: DIVERGED at causal step \d+ in task test_hall$
// + ^tasks, by name and hash: 1 the same, 2 with other calls$
// - only in|different commands
// $ sensorium doctor $(<broken) --json | grep -c "$(<fixed)"
// $ sensorium diff $(<fixed) $(<broken) --task test_hall --json
// exit 1
// + "verdict_changes": ?\[\s*\{\s*"task": ?"test_hall",\s*"a": ?"passed",\s*"b": ?"failed"
// + "place": ?"result"
// $ sensorium diff $(<broken) $(<fixed) --task test_wall
// exit 1
// + ^results: none differs
// - failed ->
// A fix that changes no call is still a MATCH.
// $ sed -i 's/(FIXED ? 749 : 0)/749/' ../after_a_fix.c && sensorium refocus $(<broken) --focus tins
// + ^  test_hall: failed -> passed\n(.*\n){2}    A: .* tins\(litres=1550\) -> 2\n(.|\n)*^refocus verdict: MATCH
