/* Cases register themselves, and a failed check throws. */
#include <functional>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "sums.h"

static std::vector<std::function<void()>> all;
#define CASE(name)                                        \
  static void name();                                     \
  static bool added_##name = (all.push_back(name), true); \
  static void name()
#define EXPECT(holds) \
  if (!(holds)) throw std::logic_error("failed: " #holds)

CASE(ones) {
  try {
    std::vector<int>().at(twice(1));
    throw std::logic_error("failed: no throw");
  } catch (const std::out_of_range&) {
  }
}
CASE(sevens) {
  const std::vector<int> destroyed_at_the_brace(1);
  EXPECT(twice(7) == 14);
}
CASE(nines) { EXPECT(twice(9) == 18); }

int main() {
  int status = 0;
  for (const auto& one : all) {
    try {
      one();
    } catch (const std::exception& error) {
      std::cout << error.what() << '\n';
      status = 1;
    }
  }
  return status;
}
