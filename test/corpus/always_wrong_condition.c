// Question: why are the spaces of a name not replaced?
// Answer: slug leaves them unless a setting is on that nothing turns on. The fault recurs, so no
// single evaluation of a condition makes up for it.
// Cause: slug

#include <string.h>

#include "harness.h"

static int wants_dashes;

static void slug(char* name) {
  for (char* at = name; *at != '\0'; ++at) {
    if (*at != ' ') continue;
    if (wants_dashes) *at = '-';  // @setting
  }
}

static void test_one_word(void) {
  char name[] = "kettle";
  slug(name);
  CHECK(strcmp(name, "kettle") == 0);
}
static void test_three_words(void) {
  char name[] = "big red kettle";
  slug(name);
  CHECK(strcmp(name, "big-red-kettle") == 0);
}

int main(void) {
  test_one_word();
  test_three_words();
  return failures != 0;
}

// $ cmake-sensorium test --explain | tee said; exit ${PIPESTATUS[0]}
// exit 8
// + ^  1\. slug at always_wrong_condition.c:@setting\n.*\n +the test passes if this condition is always true$
// + --at always_wrong_condition.c:@setting --force true$
// $ sensorium whatif last --at always_wrong_condition.c:@setting --nth 2 --flip
// exit 1
// + ^test_three_words fails: the check at always_wrong_condition.c:\d+ fails$
// $ grep -o 'sensorium whatif .*' said | sh -e
// + passes$
// $ sensorium doctor last
// + ^  1\. slug at
