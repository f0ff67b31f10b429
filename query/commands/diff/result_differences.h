// What a change did to two runs: which calls gave other results, and which were added or moved.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/commands/diff/stream_pairs.h"
#include "query/commands/diff/value_difference.h"
#include "query/commands/diff/verdict_changes.h"
#include "query/model/activation.h"

namespace sensorium::query {

struct ResultDifference {
  Activation a;
  Activation b;
  std::optional<PlaceDifference> place;  // Absent if they ended in different ways.
};

struct StreamResults {
  std::string stream;
  // In the order that they ended in A; of each function, only the first.
  std::vector<ResultDifference> differences = {};
  bool has_more = false;
};

struct CallChange {
  std::string qualname;
  // Over the cases in which its count differs.
  int64_t cases = 0;
  int64_t calls_in_a = 0;
  int64_t calls_in_b = 0;
  int64_t moved_in = 0;  // The streams in which a call of it came at another point.
};

struct ResultComparison {
  std::vector<StreamResults> shown;
  // The other streams, by name.
  std::vector<std::string> other_results;
  std::vector<std::string> same_results;  // From other calls.
  std::vector<std::string> not_whole;  // With other calls or verdicts, and no result that differs.
  std::optional<std::string> rerecord_a;  // For the first of those.
  std::optional<std::string> rerecord_b;
  std::vector<CallChange> calls;  // The most widespread first.
  int64_t functions_with_other_calls = 0;
};

// Both sides must hash all calls.
ResultComparison CompareResults(Side& a, Side& b, const FunctionKeys& keys,
                                std::vector<StreamPair> pairs,
                                const std::vector<VerdictChange>& verdicts);

}  // namespace sensorium::query
