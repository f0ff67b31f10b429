// The part of a test that experiments watch, and how it failed when it was recorded.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/experiment/report.h"
#include "query/model/failed_tests.h"
#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::experiment {

struct Subject {
  // Without a failure, `task` is a case that passed.
  static Subject Of(const trace::Store& store, query::Recording& recording,
                    const std::optional<trace::Task>& task,
                    const std::optional<query::FailedTest>& failed);

  bool Hangs() const { return failure && failure->kind == trace::Failure::Kind::kKilled; }
  // Whether an unchanged run went as the recorded one did.
  bool IsRepeatedBy(const Report& report) const;

  std::string case_name;           // Empty if the process is the case.
  std::string program;             // The end of its path, which is the same in another build tree.
  uint32_t earlier = 0;            // Cases of that name, or processes of that program.
  uint32_t cases_before = 0;       // In its process.
  std::vector<std::string> cases;  // All of that process's.
  bool runs_to_end = false;        // Only the test's verdict tells how it went.
  bool lines_may_have_moved = false;
  std::optional<trace::Failure> failure;    // The first.
  std::chrono::milliseconds duration = {};  // Of its whole test.
};

// Whether it was stopped for taking too long.
bool RanOutOfTime(const Report& report);

}  // namespace sensorium::experiment
