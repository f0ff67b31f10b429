// A local that is read before it is set holds what the last call left there, as without probes.

#include <stdio.h>

static int check(long number) { return number > 0; }

static void leave(long first) { long numbers[4] = {first, first + 1, first + 2, first + 3}; }

// It has more probes than `leave`, and so more of their variables.
static long find(long wanted) {
  long numbers[4];
  long last = numbers[3];
  if (check(wanted) && check(last)) return numbers[0] + last;
  return 0;
}

int main(void) {
  leave(20);
  printf("%ld\n", find(1));
}

// record:
// + ^43$
