// Whether two runs, or two test cases, were the same execution; and if not, where they part.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/command/parameter.h"
#include "query/commands/diff/divergence.h"
#include "query/commands/diff/result_differences.h"
#include "query/commands/diff/value_difference.h"
#include "query/commands/diff/verdict_changes.h"

namespace sensorium::query {

struct CompareOptions {
  static constexpr int64_t kDefaultContext = 3;

  std::optional<std::string> task;
  std::optional<std::string> against;  // B's task, if it has another name.
  bool allow_repeated_task = false;
  bool allow_empty = false;  // As for a forked child that only exits.
  bool values = false;
  bool finds_results = true;  // That differ, once the calls or the verdicts do.
  bool ignore_moves = false;
  int64_t context = kDefaultContext;
};

enum class CompareVerdict : uint8_t { kMatch, kDiverged, kRefused };
SENSORIUM_ENUM_NAMES(CompareVerdict, {kMatch, "MATCH"}, {kDiverged, "DIVERGED"},
                     {kRefused, "REFUSED"});

std::string VerdictWord(CompareVerdict verdict);
ExitStatus StatusOf(CompareVerdict verdict);

// How the tasks, or the threads other than the main one, came out.
struct StreamTally {
  bool Differs() const { return !only_in_a.empty() || !only_in_b.empty() || !other_calls.empty(); }

  int64_t equal = 0;
  std::vector<std::string> only_in_a;
  std::vector<std::string> only_in_b;
  std::vector<std::string> other_calls = {};  // Both runs have them.
};

struct InitialiserComparison {
  int64_t compared = 0;
  int64_t on_one_side = 0;
  std::vector<std::string> differing;  // Their sites.
};

struct RunComparison {
  CompareVerdict verdict = CompareVerdict::kMatch;
  std::vector<std::string> refusals;

  std::vector<VerdictChange> verdict_changes;
  std::optional<ResultComparison> results;

  bool hashes_all_calls = false;
  int64_t steps = 0;  // In the streams that are equal.
  StreamTally tasks;
  StreamTally threads;
  // The main thread's, the first among the tasks and the first among the other threads.
  std::vector<Divergence> divergences;
  std::vector<Move> calls_in_other_files;
  InitialiserComparison initialisers;

  std::optional<Moves> moves;
  bool relied_on_moves = false;
  std::optional<ValueComparison> values;
  std::vector<std::string> notes;
};

// The two may be one recording.
RunComparison CompareRuns(Side& a, Side& b, const CompareOptions& options);

}  // namespace sensorium::query
