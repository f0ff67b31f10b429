// A local that is read before it is set holds what the last call left there, as without probes.

#include <stdio.h>
#include <stdlib.h>

static int check(long number) { return number > 0; }

static void leave(long first) { long numbers[4] = {first, first + 1, first + 2, first + 3}; }

// It has more probes than `leave`, and so more of their variables.
static long find(long wanted) {
  long numbers[4];
  long last = numbers[3];
  if (check(wanted) && check(last)) return numbers[0] + last;
  return 0;
}

// The probes that run between these two have nothing but the runtime's own stack to work on.
static void fill(void) {
  long numbers[400];
  for (int index = 0; index < 400; ++index) numbers[index] = 7;
}

static int count_filled(void) {
  long numbers[400];
  int count = 0;
  for (int index = 0; index < 370; ++index) count += numbers[index] == 7;
  return count;
}

int main(int argc, char** argv) {
  leave(20);
  printf("%ld\n", find(1));
  free(malloc(1));
  fill();
  if (check(argc)) free(malloc(1));
  printf("%d\n", count_filled());
}

// record:
// + ^43\n370$
