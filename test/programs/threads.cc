// Threads are named by who started them, their counts are exact, and a hand-off keeps its order.
#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

std::atomic<long> total;

long step(long n) { return n & 3; }
void busy(long rounds) {
  long sum = 0;
  for (long n = 0; n < rounds; ++n) sum += step(n);
  total += sum;
}
void first(int) {}
void second(int) {}
void third(int) {}
void nested() {
  first(1);
  std::thread(second, 2).join();
  third(3);
}
struct PerThread {
  ~PerThread() { total += 1; }
};
void brief() { thread_local PerThread local; }

int main() {
  std::thread(nested).join();
  for (int round = 0; round < 300; ++round) std::thread(brief).join();
  std::vector<std::jthread> workers;
  for (int worker = 0; worker < 4; ++worker) workers.emplace_back(busy, 250'000);
  workers.clear();
  std::printf("%ld\n", total.load());
}

// variants: O2 static asan tsan
// record:
// $ sensorium tree last --limit 2000 --depth 0
// + thread main/#\d +started by f1 main
// + thread main/#\d/#1 +started by f\d+ nested
// 4x busy\(rounds=250000\) -> void
// $ sensorium grep last CALL --limit 5
// + (?s)first\(.*second\(.*third\(
// $ sensorium info last
// + 1000000x threads.cc:step
// + 300x threads.cc:PerThread::~PerThread
// - live threads
