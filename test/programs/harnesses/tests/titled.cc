// Cases are registered with a title, and their functions have names that a macro made up.
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "sums.h"

struct Case {
  std::string title;
  std::function<void()> run;
};
static std::vector<Case> all;
static int failures;

#define CASE_AT(line, title)                                              \
  static void case_##line();                                              \
  static bool added_##line = (all.push_back({title, case_##line}), true); \
  static void case_##line()
#define CASE_ON(line, title) CASE_AT(line, title)
#define CASE(title) CASE_ON(__LINE__, title)
#define EXPECT(holds) \
  if (!(holds)) std::printf("FAILED at line %d\n", __LINE__), ++failures

CASE("it doubles one") { EXPECT(twice(1) == 2); }
CASE("it doubles seven") { EXPECT(twice(7) == 14); }
CASE("it doubles nine") { EXPECT(twice(9) == 18); }

int main() {
  for (const Case& one : all) one.run();
  return failures;
}
