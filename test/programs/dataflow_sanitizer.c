// Under DataFlowSanitizer the program links, and its labels pass through traced calls.
#include <sanitizer/dfsan_interface.h>
#include <stdio.h>

static int both_positive(int first, int second) { return first > 0 && second > 0; }

int main(void) {
  int number = 1;
  dfsan_set_label(4, &number, sizeof number);
  printf("%d\n", dfsan_get_label(both_positive(2, number)));
  return 0;
}

// variants: dfsan
// record:
// + ^4$
// $ sensorium tree last
// + both_positive\(first=2, second=1\) -> 1
