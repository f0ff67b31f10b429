// Runs a test from its start, under the protection, with at most one change. Starting afresh costs
// some milliseconds more than forking at the change would, and works alike for threads, for
// harnesses that fork, and for scripts.

#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "query/experiment/held_test.h"
#include "query/experiment/report.h"
#include "query/experiment/subject.h"

namespace sensorium::experiment {

using Clock = std::chrono::steady_clock;

struct Change {
  static constexpr uint64_t kAll = UINT64_MAX;

  // Of the nth evaluation, or of every one if that is 0.
  static Change At(const SourcePoint& point, abi::Change how, uint64_t nth, uint64_t word = 0) {
    return {how, point, std::max<uint64_t>(nth, 1), nth == 0 ? kAll : nth, word};
  }

  abi::Change how = abi::Change::kNone;
  SourcePoint point = {};
  uint64_t first = 1;
  uint64_t last = kAll;
  uint64_t word = 0;
};

// Which cases run besides the watched one, by their ids in the recorded run.
struct CaseRange {
  static constexpr CaseRange None() { return {1, 0}; }
  static constexpr CaseRange All() { return {1, UINT32_MAX}; }
  bool IsEmpty() const { return last < first; }

  uint32_t first;
  uint32_t last;
};

// How long a run may go without ending or reaching a check that is new to it.
struct Patience {
  std::chrono::nanoseconds processor;
  std::chrono::milliseconds wall;
};

struct Trial {
  CaseRange cases = CaseRange::None();
  Patience patience = {};
  Change change = {};  // With none, the run is a survey.
  abi::SignRank failing_rank = abi::SignRank::kSure;
};

class Runner {
 public:
  // Each run gets a directory of its own under `directory`.
  Runner(Protection protection, TestCommand test, Subject subject, fs::path directory);

  // Fails only if the test could not be started. Thread-safe.
  absl::StatusOr<Report> Run(Trial trial) const;

  // Calls `work` on all cores until it has returned false on each.
  static void OnAllCores(const std::function<bool()>& work);

  // Runs are cut short from then on, as they are after an interrupt.
  void StopAt(Clock::time_point deadline) { deadline_ = deadline; }
  Clock::duration TimeLeft() const { return deadline_ - Clock::now(); }
  bool IsStopped() const;

  const Subject& subject() const { return subject_; }
  const Protection& protection() const { return protection_; }

 private:
  absl::StatusOr<Report> RunIn(const fs::path& directory, const Trial& trial) const;

  Protection protection_;
  TestCommand test_;
  Subject subject_;
  fs::path directory_;
  Clock::time_point deadline_ = Clock::time_point::max();
  mutable std::atomic<uint64_t> runs_ = 0;
};

}  // namespace sensorium::experiment
