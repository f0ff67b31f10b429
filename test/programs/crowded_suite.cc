// Thousands of cases and raises use up --max-bytes, and a late failure still has its evidence.
#include <gtest/gtest.h>

#include <string>

void refuse(const std::string& why) { throw std::runtime_error(why); }
int leaf(int n) { return n; }

class Many : public testing::TestWithParam<int> {};
TEST_P(Many, Passes) { EXPECT_ANY_THROW(refuse(std::string(200, 'x'))); }
INSTANTIATE_TEST_SUITE_P(Early, Many, testing::Range(0, 3000));

class Last : public testing::TestWithParam<int> {};
TEST_P(Last, Fails) {
  for (int n = 0; n < 200'000; ++n) leaf(n);
  ADD_FAILURE();
}
INSTANTIATE_TEST_SUITE_P(Late, Last, testing::Values(0));

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium run --max-bytes 6M app > /dev/null
// exit 1
// $ test "$(cat "$SENSORIUM_DIR"/traces/* | wc -c)" -le 6291456
// $ sensorium grep last 'leaf(n=199000)' --task Late/Last.Fails/0
// $ sensorium info last
// + 3000x crowded_suite.cc:refuse
// + max_bytes
// $ sensorium doctor
// + Last_Fails_Test::TestBody
// - store them with
