// Which functions each case of a run entered, and which way their conditions went.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "query/model/recording.h"
#include "query/trace/ways.h"

namespace sensorium::query {

// A function's entry, one comparison or truth value of a condition, or an arm of a switch.
struct BranchPoint {
  int64_t code_id = 0;
  abi::PointKind kind = abi::PointKind::kEntry;
  int64_t line = 0;
  int64_t column = 0;
};

struct FunctionFacts {
  bool is_test = false;
  int64_t text_hash = 0;
};

// Empty for a trace whose recorder noted none.
class CaseWays {
 public:
  explicit CaseWays(Recording& recording);

  static bool WasTrue(uint32_t way) { return way % 2 != 0; }
  // Null in a damaged trace.
  const BranchPoint* PointOf(uint32_t way) const;

  // By task; without one for what lies outside the cases.
  const std::map<trace::OptionalInt, trace::Ways>& taken() const { return taken_; }
  // In the order they were first taken, up to its first failure. All of them if it has none.
  trace::Ways BeforeFailure(trace::OptionalInt task_id) const;

 private:
  std::vector<BranchPoint> points_;  // By id, from 1.
  std::map<trace::OptionalInt, trace::Ways> taken_;
  std::map<trace::OptionalInt, trace::Ways> before_failure_;
};

// By code id.
std::map<int64_t, FunctionFacts> ReadFunctionFacts(Recording& recording);

}  // namespace sensorium::query
