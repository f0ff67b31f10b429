// Makes experiments until none is left or the time is up.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "query/commands/explain/candidates.h"
#include "query/experiment/baseline.h"

namespace sensorium::query {

struct PassingChange {
  const Candidate* candidate = nullptr;
  experiment::Change change;
  uint64_t word = 0;  // That the program was given.
  experiment::Judgement judgement;
};

// One allocation, declaration or free that the case passes without.
struct MemoryCure {
  abi::Change change = abi::Change::kNone;
  experiment::Location place;
  std::string variable;
  experiment::Judgement judgement;
};

struct SearchResult {
  std::optional<MemoryCure> memory;
  std::vector<PassingChange> passing;  // The best of each candidate.
  int64_t made = 0;
  int64_t passed = 0;
  int64_t inconclusive = 0;
  int64_t untried = 0;
};

absl::StatusOr<SearchResult> SearchForCures(const experiment::Runner& runner,
                                            const experiment::Baseline& baseline,
                                            const std::vector<Candidate>& candidates);

}  // namespace sensorium::query
