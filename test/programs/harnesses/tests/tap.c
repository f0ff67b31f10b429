/* Every check prints, and only two letters tell a complaint. */
#include <stdio.h>

#include "sums.h"

static int made, missed;
static void ok(int holds, const char* words) {
  printf("%sok %d - %s\n", holds ? "" : "not ", ++made, words);
  missed += !holds;
}

static void ones(void) { ok(twice(1) == 2, "fails on nothing"); }
static void sevens(void) { ok(twice(7) == 14, "seven doubles"); }
static void nines(void) { ok(twice(9) == 18, "no error for nine"); }

int main(void) {
  ones();
  sevens();
  nines();
  return missed;
}
