// Decides which calls still fit a trace, setting room aside for the better claims that are yet to
// come.
#pragma once

#include <array>
#include <cstdint>

#include "tools/cmake-sensorium/convert/retention/byte_budget.h"
#include "tools/cmake-sensorium/convert/rows/thread_rows.h"

namespace sensorium::convert {

class Admission {
 public:
  Admission(const Process& process, const SpoolContents& contents, int64_t output_bytes,
            ByteBudget& budget);

  // `is_full` is the thread's own: once a segment has had a call refused, it takes no more.
  bool Admits(const ThreadRows::Item& item, const abi::Segment& segment, bool& is_full);

 private:
  int64_t& SetAsideFor(StoredRow::Claim claim) { return claimed_.at(static_cast<size_t>(claim)); }
  // For the claims that are better than this one.
  int64_t SetAsideBefore(StoredRow::Claim claim) const;
  bool IsFailing(const abi::Segment& segment) const {
    return process_.cut.at(segment.case_index).failing;
  }

  const Process& process_;
  ByteBudget& budget_;
  int64_t summaries_;
  std::array<int64_t, static_cast<size_t>(StoredRow::Claim::kKept) + 1> claimed_{};
  int64_t failing_ = 0;
};

}  // namespace sensorium::convert
