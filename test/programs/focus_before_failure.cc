// The statements before a failed assertion outlast any amount of later work in the focus.
#include <gtest/gtest.h>

unsigned churn(unsigned from, unsigned to) {
  unsigned mixed = 0;
  for (unsigned i = from; i < to; ++i) mixed ^= i;
  return mixed;
}

TEST(Churn, Before) { churn(0, 100'000); }
TEST(Churn, Fails) { EXPECT_EQ(churn(500'000, 500'003), 0U); }
TEST(Churn, After) { churn(700'000, 1'000'000); }

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// record: --focus churn --max-bytes 32M -- --gtest_print_time=0
// exit 1
// $ sensorium watch last --at churn --task Churn.Fails --expr 'i == 500002'
// + hits: 3\b
// $ sensorium grep last i=999999 --kind LINE
// $ sensorium grep last i=850000 --kind LINE
// exit 3
