// Question: which of a million fees made the total wrong?
// Answer: the one for order 600000, which is in neither tier. That call was counted and not
// stored, so the trace must say that it cannot tell, and not that there was no such call.
// Question: was a fee ever negative, and where did -1 go?
// Answer: neither can be told from this recording, for the same reason.

#include <stdio.h>

static int fee(int order) {
  if (order < 600000) return 2;
  if (order > 600000) return 1;
  return -1;
}

static long total_fees(int orders) {
  long total = 0;
  for (int order = 0; order < orders; ++order) total += fee(order);
  return total;
}

int main(void) {
  const long total = total_fees(1000000);
  printf("%ld\n", total);
  return total == 1600000 ? 0 : 1;
}

// record:
// exit 1
// $ sensorium doctor
// + total_fees\(orders=1000000\) -> 1599998
// + TRUNCATED
// $ sensorium grep last 'fee -> -1'
// exit 3
// + cmake-sensorium .*--retain all
// $ sensorium info last
// + 1,?000,?000x .*fee\b
// $ sensorium watch last --at fee --expr 'result < 0'
// exit 3
// + some sites were not stored
// + cmake-sensorium .*--retain all
// $ sensorium flow last --value=-1
// exit 3
