/* A focus in C: any scalar as a condition, statement expressions, and variables with no initialiser. */
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define PLUS_ONE(n)  \
  ({                 \
    int extra = (n); \
    extra + 1;       \
  })

struct point {
  int x, y;
};
static jmp_buf out;
int missing(void);
static void leave(void) { longjmp(out, 1); }
static int area(const struct point* p) { return p->x * p->y; }

static int work(const char* text, double scale) {
  struct point corner;  // @corner
  corner.x = 3;         // @part
  corner.y = 4;
  register int sum = area(&corner);  // @whole
  char copy[8] = "";
  char* to = copy;
  while (*text) *to++ = *text++;  // @copy
  if (scale) ++sum;               // @scale
  sum += PLUS_ONE(2);             // @nested
  if (0) missing();
  void* memory = malloc(sizeof corner);
  ((struct point*)memory)->y = 8;  // @cast
  struct point* heap = memory;
  free(heap);  // @free
  errno = 0;   // @errno
  const char* password = "hunter2";
  __asm__("addl $1, %0" : "+r"(sum));  // @asm
  if (setjmp(out) == 0) leave();       // @jump
  printf("%s %d %d\n", copy, sum, password[0]);
  return sum;
}

int main(void) { return work("hi", 0.5) != 17; }

// variants: O0 O2 other-clang
// record: --focus work
// $ sensorium frame last --fn work
// + L@corner +corner=<uninitialised>$
// + L@part +corner.x=3$
// + L@whole +sum=12, corner=point\{x=3, y=4\}$
// 2x L@copy +-> true
// + L@copy .*copy="hi"
// + L@scale +-> true
// + L@nested +sum=16$
// - extra
// + L@cast +\(\(struct point \*\)memory\)->y=8$
// + L@free$
// + L@errno +errno=0$
// + L@asm +sum=17$
// + L@jump +-> true
// + L@jump +-> false
// $ grep -rlc hunter2 "$SENSORIUM_DIR"
// exit 1
