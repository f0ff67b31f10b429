/* The runner, its suite and the cases are each in a file of their own. */
#include "sums.h"

void doubling(void);
int misses;

int main(void) {
  doubling();
  return misses;
}
