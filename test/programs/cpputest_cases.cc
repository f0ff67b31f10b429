// CppUTest's cases have its verdicts, with those of its mocks and its leak detector.
#include <CppUTest/CommandLineTestRunner.h>
#include <CppUTest/TestHarness.h>
#include <CppUTestExt/MockSupport.h>
#include <sys/stat.h>
#include <unistd.h>

int half(int n) { return n / 2; }
void send(int port) { mock().actualCall("send").withParameter("port", port); }

// clang-format off
TEST_GROUP(Halves) {
  void setup() override { half(0); }
  void teardown() override { mock().clear(); }
};
// clang-format on

TEST(Halves, Even) { LONGS_EQUAL(2, half(4)); }
TEST(Halves, Odd) { LONGS_EQUAL(4, half(7)); }  // @odd
IGNORE_TEST(Halves, Later) {}
// It takes longer the second time.
TEST(Halves, Slow) { half(usleep(mkdir("ran", 0777) == 0 ? 0 : 30'000)); }
TEST(Halves, Leaks) { new int; }
TEST(Halves, Mocks) { send(80); }

int main(int argc, char** argv) { return CommandLineTestRunner::RunAllTests(argc, argv); }

// cmake: target_link_libraries(app PRIVATE CppUTestExt CppUTest)
// $ cmake-sensorium run app
// exit 3
// + 3 failures, 6 tests, 5 ran
// $ sensorium info last
// + tasks: 6  failed 3  passed 2  skipped 1$
// + Halves.Odd.*FAILED
// + Halves.Leaks.*FAILED
// $ sensorium failures last
// + cpputest_cases.cc:@odd\b(?s:.*)expected <4 \(0x4\)>
// + Memory leak
// + Unexpected call to function: send
// $ sensorium doctor --task Halves.Mocks
// + send\(port=80\)
// $ sensorium tree last --task Halves.Odd
// + (?s)setup.*half\(n=7\) -> 3.*teardown
// - n=4
// $ cmake-sensorium run app -- -p -n Odd; sensorium doctor
// + FAILED Halves.Odd: assertion at cpputest_cases.cc:@odd
// + half\(n=7\) -> 3
// $ cmake-sensorium run --case Halves.Even app
// + 1 ran
// $ rm -rf ran; cmake-sensorium run app -- -v -n Slow && sensorium refocus last --focus half
// + output
// - output.*in the rerun
// $ cmake-sensorium test --case absent
// exit 2
