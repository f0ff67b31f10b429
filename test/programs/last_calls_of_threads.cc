// A failure keeps the last calls of every thread: ended, blocked or still busy.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>

int mix(int n) { return n + 1; }
int scale(int n) { return n * 100; }
int later(int n) { return n; }

// The call that matters is past the case's limit, its function's first 16, and the ring.
int work(int n) {
  for (int round = 0; round < 110'000; ++round) mix(round);
  for (int round = 0; round < 20; ++round) scale(0);
  const int scaled = scale(n);
  for (int round = 0; round < 3000; ++round) mix(n * 10'000 + round);
  return scaled;
}

TEST(Worker, Ended) {
  int result = 0;
  std::thread([&] { result = work(71); }).join();
  for (int other = 0; other < 20; ++other) std::thread(mix, other).join();
  EXPECT_EQ(result, 0);
}

TEST(Worker, GoesOn) {
  std::promise<int> result;
  std::promise<void> failed;
  std::thread worker([&] {
    result.set_value(work(72));
    failed.get_future().wait();
    for (int round = 0; round < 5000; ++round) later(round);
    for (int round = 0; round < 5000; ++round) scale(1);
  });
  EXPECT_EQ(result.get_future().get(), 0);
  failed.set_value();
  worker.join();
}

TEST(Worker, BlockedAtACrash) {
  std::promise<int> result;
  std::thread([&] {
    result.set_value(work(73));
    for (;;) pause();
  }).detach();
  if (result.get_future().get() != 0) std::abort();
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium run app > /dev/null
// exit 134
// $ sensorium doctor last --task Worker.Ended
// + scale\(n=71\) -> 7100
// $ sensorium doctor last --task Worker.GoesOn
// + scale\(n=72\) -> 7200
// - later\(|scale\(n=1\)
// $ sensorium grep last 'scale(n=73)'
// $ for n in 711500 721500 731500; do sensorium grep last "mix(n=$n)"; done
// 3x ^matches: 1$
