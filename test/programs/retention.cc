// What is kept when a suite makes far more calls than a trace can hold.
#include <gtest/gtest.h>

unsigned leaf(unsigned n) { return n + 1; }
unsigned prepare(unsigned n) { return n * 2; }
void churn(unsigned rounds) {
  for (unsigned n = 0; n < rounds; ++n) leaf(n);
}

class Bulk : public testing::TestWithParam<unsigned> {};
TEST_P(Bulk, Passes) { churn(GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sized, Bulk, testing::Values(90'000, 80'000, 95'000, 70'000));

TEST(Huge, Fails) {
  churn(500'000);
  for (unsigned n = 0; n < 20; ++n) prepare(n);
  churn(300'000);
  EXPECT_EQ(leaf(4242), 0U);  // @assertion
  churn(500'000);
}
TEST(Small, Passes) { EXPECT_EQ(leaf(77), 78U); }
TEST(Small, Skips) { GTEST_SKIP(); }

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test --retain cases
// exit 8
// + Huge.Fails
// $ sensorium info last
// + 1635002x retention.cc:leaf
// + retention.cc:@assertion
// + Small.Skips.*skipped
// $ sensorium grep last n=4242 --task Huge.Fails
// $ sensorium grep last 'leaf(n=299000)' --task Huge.Fails
// $ sensorium grep last prepare --kind CALL --task Huge.Fails
// + prepare\(n=15\)
// - prepare\(n=1[678]\)
// + prepare\(n=19\)
// $ for n in 0 1 3; do sensorium grep last absent --task Sized/Bulk.Passes/$n; echo status $?; done
// 3x status 1
// $ sensorium grep last absent --task Sized/Bulk.Passes/2
// exit 3
// $ sensorium tree last --task Sized/Bulk.Passes/2
// + TestBody\(
// + 95001 call
// $ eval "$(sensorium grep last absent --task Sized/Bulk.Passes/2 | grep -o 'cd .*')"
// $ sensorium grep last 'leaf(n=94999)'
// $ sensorium info last
// - TRUNCATED|Huge.Fails
// $ cmake-sensorium test --max-bytes 4M; echo "$(stat -c %s "$SENSORIUM_DIR/traces/$(ls -t "$SENSORIUM_DIR/traces" | head -1)") < 4 * 2^20" | awk '{ print ($1 < 4194304) ? "fits" : "over" }'
// + ^fits$
// $ sensorium info last; sensorium grep last n=4242; sensorium grep last 'leaf(n=299000)'
// + 1635002x retention.cc:leaf
// + max_bytes
// 2x matches: 1$
