// The last calls of a long failing case are kept without their objects' fields. `grep` does not
// deny those, `doctor` says how to get them, and the command works.
#include <gtest/gtest.h>

struct Tally {
  int count = 0;
};

int advance(Tally& tally) { return ++tally.count; }
int peek(const Tally& tally) { return tally.count; }

TEST(Tally, Overshoots) {
  Tally tally;
  for (int n = 0; n < 110'000; ++n) advance(tally);
  for (int n = 0; n < 20; ++n) peek(tally), advance(tally);
  EXPECT_EQ(advance(tally), 0);
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium run app > /dev/null
// exit 1
// $ sensorium grep last count=110019 --fn peek
// exit 3
// $ sensorium doctor
// + advance\(tally=Tally#\d+\).*\[untimed\]
// + store them with: .*--retain all
// $ eval "$(sensorium doctor | sed -n 's/.*store them with: //p')" > /dev/null; sensorium doctor
// + count=110020
// - untimed
// $ sensorium grep last count=110019 --fn peek
// + ^matches: 1$
