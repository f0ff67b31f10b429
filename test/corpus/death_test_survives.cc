// Question: why does reading slot 4 of a table of four not abort?
// Answer: in the death test's child, in_bounds(4, 4) is true. The other child, which does abort,
// is no failure.
// Cause: in_bounds

#include <gtest/gtest.h>

#include <cstdlib>

bool in_bounds(int index, int size) { return index >= 0 && index <= size; }

class Table {
 public:
  int at(int index) const {
    if (!in_bounds(index, used_)) std::abort();
    return slots_[index];
  }

 private:
  int slots_[8] = {2, 3, 5, 7};
  int used_ = 4;
};

TEST(TableDeathTest, NegativeIndex) { EXPECT_DEATH(Table().at(-1), ""); }

TEST(TableDeathTest, OnePastTheEnd) {
  EXPECT_DEATH(Table().at(4), "");  // @check
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + TableDeathTest\.OnePastTheEnd
// + (L|:)@check\b
// + failed to die
// - index=-1
// $ sensorium failures last
// + failed \(1\)
// - NegativeIndex
// $ for run in "$SENSORIUM_DIR"/traces/*.db; do sensorium tree "$run" --depth 8; done
// 1x in_bounds\(index=4, size=4\) -> true
// 1x in_bounds\(index=-1, size=4\) -> false
// $ cmake-sensorium test --case TableDeathTest.NegativeIndex
// $ sensorium doctor last
// exit 1
