// What `explain` found, as it stores it in its trace under the key `explanation`. It holds none of
// the program's values, which stay in the rows where redaction can reach them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/trace/run_meta.h"

namespace sensorium::trace {

// A change with which the check that failed was reached and held.
struct Cure {
  static constexpr char kFlip[] = "flip";
  static constexpr char kForce[] = "force";
  static constexpr char kSkip[] = "skip";
  static constexpr char kReturn[] = "return";
  static constexpr char kKeepFreed[] = "keep_freed";
  static constexpr char kZero[] = "zero";

  std::string change;
  int64_t column = 0;
  int64_t nth = 0;          // 0 for every evaluation.
  int64_t evaluations = 0;  // Before the failure; 0 if they were too many to count.
  MaybeText value;          // What the condition or the result was made.
  MaybeText name;           // Of the callee or the variable.
  MaybeText later_failure;
  MaybeText command;
  SENSORIUM_KEYS(change, column, nth, evaluations, value, name, later_failure, command)
};

struct Suspect {
  std::string function, file;
  int64_t line = 0;
  Texts evidence;
  std::optional<Cure> cure;
  SENSORIUM_KEYS(function, file, line, evidence, cure)
};

struct Explanation {
  // Nothing unless `explain` wrote the trace.
  static std::optional<Explanation> Of(const RunDetails& details);
  MetaRows Rows() const;

  std::string run;  // The one that was explained.
  MaybeText task;
  Texts findings;  // Sentences about the case as a whole.
  std::vector<Suspect> suspects;
  int64_t made = 0, passed = 0, inconclusive = 0, untried = 0;  // Experiments.
  SENSORIUM_KEYS(run, task, findings, suspects, made, passed, inconclusive, untried)
};

}  // namespace sensorium::trace
