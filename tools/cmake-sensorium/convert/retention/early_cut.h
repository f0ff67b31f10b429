// While tests run, frees the spool pages of passing cases that the final cut can no longer want,
// and if need be the spools of passing processes, so that a long suite leaves room for a late
// failure.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "rt/abi/control.h"
#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"

namespace sensorium::convert {

// Other work for the same thread, so that no spool changes while that reads it.
struct SpareTime {
  std::function<void(Launch)> on_launch_over;
  std::function<bool()> work;  // A little of it. Returns whether there is more.
};

class EarlyCut {
 public:
  EarlyCut(std::filesystem::path invocation_directory, SpareTime spare_time);
  ~EarlyCut();
  EarlyCut(const EarlyCut&) = delete;
  EarlyCut& operator=(const EarlyCut&) = delete;

  // Returns at once.
  void Add(const std::filesystem::path& launch_directory);

 private:
  void Work();
  void Take(const Launch& launch);
  bool CasesFill(double share) const;  // Of the room that they may have.
  void DropCostliest(abi::Drop cause);
  void RemoveSpool(const Process& process);
  int64_t UndroppableLimit() const;
  void DropPassingProcesses();

  const std::filesystem::path directory_;
  const SpareTime spare_time_;
  abi::Control* control_ = nullptr;
  std::set<std::filesystem::path> taken_;  // Spools, and launches that are over.
  std::multimap<uint64_t, std::pair<std::filesystem::path, uint32_t>> passing_;  // By cost.
  uint64_t cost_ = 0;
  int64_t undroppable_after_dropping_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::filesystem::path> waiting_;
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace sensorium::convert
