// What one run of an experiment came to. The changed program could write anything into its report,
// so nothing in that is trusted to be in range.

#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "query/base/files.h"
#include "query/protection/protection.h"
#include "rt/abi/experiment.h"

namespace sensorium::experiment {

// All the copies and instances of a function share their places, as do the parts of one macro.
struct SourcePoint {
  auto operator<=>(const SourcePoint&) const = default;

  std::string file;  // As it was compiled.
  int64_t line = 0;
  int64_t column = 0;
  abi::PointKind kind = abi::PointKind::kCondition;
};

// What the case did at a point. Only evaluations before its failure are counted.
struct Visit {
  uint64_t Evaluations() const { return counts[0] + counts[1]; }

  SourcePoint point;
  std::string function;
  std::string name;  // Of the callee or the variable.
  abi::Scalar scalar = abi::Scalar::kNone;
  bool is_test_code = false;
  // Each by way. A time counts the evaluations of all points, and is 0 for never.
  std::array<uint64_t, 2> counts = {};
  std::array<uint64_t, 2> first_nth = {};
  std::array<uint64_t, 2> first_time = {};
  uint64_t last_time = 0;
};

struct Location {
  std::string function;
  std::string file;
  int64_t line = 0;
};

struct Report {
  static Report Read(const UniqueFd& file, ProtectedEnd end);

  uint64_t TimesMade(const abi::CheckCount& check) const;

  ProtectedEnd end;
  bool has_test_passed = false;  // As a whole, and as ctest would judge it.
  abi::ExperimentReport facts = {};
  Location failure;
  Location changed_at;
  std::string variable;
  std::map<uint64_t, uint64_t> checks;  // By key.
  std::vector<Visit> visits;            // Of a survey, in the order they were first reached.
  // The longest that it went without a new check, by the wall clock.
  std::chrono::milliseconds longest_wait = {};
};

abi::ExperimentReport ReadFacts(const UniqueFd& file);

}  // namespace sensorium::experiment
