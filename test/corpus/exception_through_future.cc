// Question: where was the exception thrown that future::get raises in the main thread?
// Answer: on a worker, in sum_slice, whose slice [4, 8) passes the end of seven samples.
// Cause: parallel_sum

#include <cstdio>
#include <future>
#include <numeric>
#include <stdexcept>
#include <vector>

int sum_slice(const std::vector<int>& samples, size_t begin, size_t end) {
  if (end > samples.size()) throw std::out_of_range("slice passes the end");  // @throw
  return std::accumulate(samples.begin() + begin, samples.begin() + end, 0);
}

int parallel_sum(const std::vector<int>& samples, size_t width) {
  std::vector<std::future<int>> parts;
  for (size_t begin = 0; begin < samples.size(); begin += width) {
    parts.push_back(std::async(std::launch::async, sum_slice, samples, begin, begin + width));
  }
  int total = 0;
  for (std::future<int>& part : parts) total += part.get();  // @get
  return total;
}

int main() { std::printf("%d\n", parallel_sum({4, 8, 15, 16, 23, 42, 7}, 4)); }

// record:
// exit 134
// $ sensorium doctor
// + slice passes the end
// + sum_slice.*(L|:)@throw\b
// $ sensorium exceptions last
// + sum_slice raise std::out_of_range.* L@throw\b
// + parallel_sum raise std::out_of_range.* L@get\b
// + ^dispositions: uncaught \d+,? re-raised 1$
// - SWALLOWED
// $ sensorium tree last
// + sum_slice\(.*begin=4, end=8\) !! std::out_of_range
