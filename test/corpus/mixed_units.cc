// Question: of three discovered tests, each a process, why does the lease expire early in one?
// Answer: renew passes its 30 seconds to a function that takes milliseconds.
// Cause: Lease::renew

#include <gtest/gtest.h>

long deadline_after(long now_ms, long duration_ms) { return now_ms + duration_ms; }

class Lease {
 public:
  Lease(long now_ms, long seconds) : ends_ms_(deadline_after(now_ms, seconds * 1000)) {}
  void renew(long now_ms, long seconds) { ends_ms_ = deadline_after(now_ms, seconds); }
  bool held(long now_ms) const { return now_ms < ends_ms_; }

 private:
  long ends_ms_;
};

TEST(Lease, IsHeldAtFirst) { EXPECT_TRUE(Lease(0, 10).held(9000)); }

TEST(Lease, IsHeldAfterRenewal) {
  Lease lease(0, 10);
  lease.renew(8000, 30);
  EXPECT_TRUE(lease.held(20000));  // @check
}

TEST(Lease, RunsOut) { EXPECT_FALSE(Lease(0, 10).held(11000)); }

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// cmake: include(GoogleTest)
// cmake: gtest_discover_tests(app)
// $ cmake-sensorium test -R Lease
// exit 8
// $ sensorium doctor
// + Lease\.IsHeldAfterRenewal
// + (L|:)@check\b
// + renew\(.*seconds=30\)
// + deadline_after\(now_ms=8000, duration_ms=30\) -> 8030
// $ sensorium runs --all
// 3x exit:\d+ +events:
// $ sensorium runs --failed
// 1x exit:\d+ +events:
