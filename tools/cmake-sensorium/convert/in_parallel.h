#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace sensorium::convert {

// Calls `work` with each job, starting them in order, on this thread and a few more.
template <typename Job, typename Work>
void ForEachInParallel(const std::vector<Job>& jobs, const Work& work) {
  constexpr size_t kMostWorkers = 8;
  std::atomic<size_t> next = 0;
  const auto take_jobs = [&] {
    for (size_t index = next++; index < jobs.size(); index = next++) work(jobs[index]);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 <
         std::min({jobs.size(), kMostWorkers, size_t{std::thread::hardware_concurrency()}})) {
    helpers.emplace_back(take_jobs);
  }
  take_jobs();
}

}  // namespace sensorium::convert
