// Cases under gtest_discover_tests: mocks that fail on another thread, and death tests.
#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

struct Port {
  virtual ~Port() = default;
  virtual int read(int size) = 0;
};
struct MockPort : Port {
  MOCK_METHOD(int, read, (int), (override));
};

int use(Port* port) { return port->read(3); }
void die(int code) { std::exit(code); }

class Fixture : public testing::Test {
  void SetUp() override {}
  void TearDown() override {}
};
TEST_F(Fixture, Mocks) {
  testing::StrictMock<MockPort> port;
  std::thread(use, &port).join();
}
TEST(Ends, Dies) { EXPECT_DEATH(die(7), ""); }

// cmake: find_package(GTest REQUIRED)
// cmake: include(GoogleTest)
// cmake: target_link_libraries(app GTest::gmock_main)
// cmake: gtest_discover_tests(app)
// $ cmake-sensorium test -E '^app$'
// exit 8
// + 3 traces
// $ sensorium runs --failed
// 1x exit:
// + Fixture.Mocks
// $ sensorium tree last --task Fixture.Mocks
// + (?s)Fixture::SetUp.*TestBody.*Fixture::TearDown.*thread main/Fixture.Mocks#1.*use\(
// - MockPort::read
// $ cmake-sensorium run --case Ends.Dies app -- --gtest_filter='Fixture.*'
// exit 2
// + 0 tests
