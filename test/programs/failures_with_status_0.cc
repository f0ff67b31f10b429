// `doctor` does not say that nothing failed where something did, or where it cannot know.
#include <gtest/gtest.h>

#include <cassert>
#include <csignal>
#include <cstdlib>

int half(int n) { return n / 2; }

TEST(Half, RoundsUp) {
  EXPECT_EQ(half(7), 4);  // @expect
  if (std::getenv("LEAVE") != nullptr) std::exit(0);
}

int main(int argc, char** argv) {
  if (std::getenv("ASSERT") != nullptr) {
    std::signal(SIGABRT, [](int) { std::_Exit(0); });
    assert(half(7) == 4);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS() * 0;
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest)
// cmake: add_test(NAME lint COMMAND sh -c "echo a tab in line 3; exit 4")
// cmake: add_test(NAME format COMMAND true)
// $ cmake-sensorium test -R app && sensorium doctor
// + ^FAILED Half.RoundsUp: assertion at .*:@expect$
// $ LEAVE=1 cmake-sensorium test -R app && sensorium doctor
// + ^FAILED Half.RoundsUp: assertion at .*:@expect$
// - OLDER|ELSEWHERE
// $ cd / && sensorium doctor
// + ^ELSEWHERE: .*; recorded by: cmake-sensorium test -R app$

// $ ASSERT=1 cmake-sensorium test -R app && sensorium doctor
// exit 3
// + it passed, though it printed: Assertion `half\(7\) == 4' failed\.$

// $ cmake-sensorium test -R lint; sensorium doctor
// + ^FAILED lint: exit 4
// + ran no traced code
// + \| a tab in line 3
// $ sensorium grep last half
// exit 3

// $ cmake-sensorium run app -- --gtest_filter=None && sensorium doctor
// exit 1
// $ cmake-sensorium test -R format; sensorium doctor
// exit 3
// + ^OLDER: .*`cmake-sensorium test`, left no trace$
// + ^recorded by: cmake-sensorium run app
// - nothing failed
// $ sensorium grep last half --fn half
// exit 3
