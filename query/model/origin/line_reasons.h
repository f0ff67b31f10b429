// Whether a line ran, and the conditions that decided it.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/model/origin/value_step.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct LineCondition {
  int64_t line = 0;
  bool is_switch = false;
  bool needed = false;    // The outcome that leads to the line.
  bool was_true = false;  // At some time. A switch is true when it goes to the line's case.
  bool was_false = false;
  trace::OptionalInt jump_line;            // If the other outcome leads to a jump past the line.
  std::optional<ValueStep> evaluation;     // The one that tells most, if it has a row.
  std::optional<std::string> source = {};  // Its line, for the caller to fill in.
};

struct LineReasons {
  enum class Verdict : uint8_t {
    kRan,
    kAllowed,  // By all of its conditions; no row says more.
    kNotRun,
    kNotCalled,
    kUnknown,
  };

  Verdict verdict = Verdict::kUnknown;
  bool lacks_outline = false;
  std::string file;
  int64_t line = 0;
  std::string function;
  std::set<int64_t> code_ids;  // A template has several.
  int64_t runs = 0;            // That were stored.
  trace::OptionalInt last_run;
  std::vector<LineCondition> conditions;  // Outermost first.
};
SENSORIUM_ENUM_NAMES(LineReasons::Verdict, {kRan, "ran"}, {kAllowed, "allowed"},
                     {kNotRun, "not_run"}, {kNotCalled, "not_called"}, {kUnknown, "unknown"});

// An error if no recorded file has that name, or several do.
absl::StatusOr<LineReasons> FindLineReasons(Recording& recording, const Statements& statements,
                                            const Scope& scope, const std::string& file,
                                            int64_t line);

}  // namespace sensorium::query
