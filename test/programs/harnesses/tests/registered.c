/* Suites register cases, which a runner in another file calls later. */
#include "sums.h"

void add_case(const char* title, void (*body)(int*));
void expect(int holds, const char* claim);
int go(void);

static void ones(int* turns) { expect(twice(1) == 2, "one doubles"), ++*turns; }
static void sevens(int* turns) { expect(twice(7) == 14, "seven doubles"), ++*turns; }
static void nines(int* turns) { expect(twice(9) == 18, "nine doubles"), ++*turns; }

static void small(void) {
  add_case("One", ones);
  add_case("Seven", sevens);
}
static void large(void) { add_case("Nine", nines); }

int main(int count, char** arguments) {
  if (count > 1) add_case(arguments[1], sevens);
  small();
  large();
  return go();
}
