// Real code: GoogleTest and its samples from Debian's sources, with the framework itself traced.
#include <gtest/gtest.h>

TEST(Own, Fails) { EXPECT_STREQ("left", "right"); }

// cmake: set(gtest /usr/src/googletest/googletest)
// cmake: file(GLOB samples ${gtest}/samples/sample[124].cc ${gtest}/samples/sample[1-4]_unittest.cc)
// cmake: target_sources(app PRIVATE ${gtest}/src/gtest-all.cc ${gtest}/src/gtest_main.cc ${samples})
// cmake: target_include_directories(app PRIVATE ${gtest} ${gtest}/include)
// record: --include '/usr/src/googletest/*' --focus '*' -- --gtest_print_time=0
// exit 1
// + PASSED  \] 14 tests
// $ sensorium grep last result=40320 --kind LINE --task FactorialTest.Positive
// + Factorial L\d+ +result=40320
// record: --include '/usr/src/googletest/*' -- --gtest_print_time=0
// exit 1
// + PASSED  \] 14 tests
// $ sensorium info last
// + Own.Fails.*FAILED
// - INCOMPLETE
// $ sensorium grep last Factorial --task FactorialTest.Positive
// + Factorial\(n=8\)
// + Factorial -> 40320
// $ sensorium frame last --fn testing::internal::CmpHelperSTREQ
// + lhs="left", rhs="right"
// + task t\d+.*Own.Fails
// + ^return: testing::AssertionResult\S*\{success_=false, message_="Expected equality
// $ sensorium grep last 'MyString::Set(' --kind CALL
// + a_c_string="Hello, world!"
// $ sensorium tree last --depth 50 --limit 100000
// - \(open\)|unrecorded
