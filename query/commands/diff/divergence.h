// Finds where two streams part: exactly if the stored steps allow, and otherwise within bounds.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/commands/diff/steps.h"

namespace sensorium::query {

struct CountDifference {
  std::string qualname;
  std::string file;
  int64_t calls_in_a = 0;
  int64_t calls_in_b = 0;
};

// What one stream has at the step that is known to differ.
struct Branch {
  std::string Text() const;

  std::optional<ShownStep> step;
  bool ended = false;  // With neither this nor a step, the step was not stored.
  std::optional<std::string> drill_command;
  std::optional<std::string> rerecord_command;  // If a gap of this side hides the difference.
};

struct Divergence {
  bool IsExact() const { return latest_step == step; }

  std::string stream;  // `task Cart.Adds`, `thread main/#2`; empty for the main thread.
  int64_t step = 0;    // All steps before this one are common.
  std::optional<int64_t> latest_step;  // The first difference is no later than this.
  std::vector<ShownStep> common;       // A's last stored steps before `step`.
  Branch a;                            // At `latest_step`.
  Branch b;

  // Where it is not exact: some of the functions whose counts differ, and how many do.
  std::vector<CountDifference> counts;
  int64_t functions_with_other_counts = 0;
};

enum class Evidence : uint8_t {
  kStepsAndHashes,
  kStepsOnly,  // The hashes are blind to what is being looked for, or see more.
};

// Nothing if both streams were stored whole and are the same. An inexact result does not prove that
// they differ unless it has a step or counts to show.
std::optional<Divergence> FindDivergence(const StreamView& a, const StreamView& b,
                                         const std::vector<FunctionPlace>& places,
                                         Evidence evidence, int64_t context);

// The functions that the two called unequally often, in the order of their keys.
std::vector<CountDifference> UnequalCounts(const StreamView& a, const StreamView& b,
                                           const std::vector<FunctionPlace>& places);

// The command that records the stream again with every call stored, if some were not.
std::optional<std::string> CommandToStoreWhole(const StreamView& view);

// `task Cart.Adds`, `thread main/#2`, `unnamed task t3`; empty for the main thread.
std::string StreamLabel(const Stream& stream);

}  // namespace sensorium::query
