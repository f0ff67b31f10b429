// The statements of focused functions, and what their LINE rows leave out. See "Statements" in
// docs/trace-format.md.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

// What a statement can change besides the places that it names.
enum class SideEffects : uint8_t {
  kNone,
  kShared,        // It assigns a place that a pointer may lead to.
  kPointerWrite,  // It writes through a pointer or a reference.
  kCalls,
};

struct SourceStatement {
  struct Write {
    std::string place;
    std::vector<std::string> reads;
    std::vector<size_t> calls;
  };
  struct Argument {
    std::string name;
    std::vector<std::string> reads;
  };
  struct Call {
    std::string callee;  // Empty for a call through a pointer.
    int64_t line = 0;
    std::vector<Argument> arguments;
  };

  int64_t code_id = 0;
  int64_t line = 0;
  std::string kind;
  std::vector<std::string> reads;
  std::vector<Write> writes;
  std::vector<Call> calls;
  SideEffects side_effects = SideEffects::kNone;
  // Of a `return` whose calls were not followed by a reading: the variables that they were given.
  std::optional<std::vector<std::string>> may_change;
  std::vector<std::string> lends;  // The places that its calls were given the means to write.
  std::string reason;              // Why its row does not show all that it did, if that is so.
};

struct SkippedStatement {
  std::string qualname;
  int64_t line = 0;
  std::string reason;
};

// What the LINE rows of some functions do not show.
struct LineGaps {
  bool Any() const { return unstored_rows > 0 || !skipped.empty() || only_case; }

  int64_t unstored_rows = 0;          // Over the whole run.
  std::optional<std::string> remedy;  // For those.
  std::vector<SkippedStatement> skipped;
  std::optional<std::string> window;
  std::optional<std::string> only_case;  // That has rows, if the question goes beyond it.
};

class Statements {
 public:
  explicit Statements(Recording& recording);

  const SourceStatement* Find(std::optional<int64_t> site) const;
  const std::map<int64_t, SourceStatement>& all() const { return statements_; }

  bool IsFocused(int64_t code_id) const { return focused_.contains(code_id); }

  // For every function, without `code_ids`, and for every case without `task`.
  LineGaps GapsOf(const std::optional<std::set<int64_t>>& code_ids,
                  const std::optional<std::string>& task = std::nullopt) const;

 private:
  Recording& recording_;
  std::map<int64_t, SourceStatement> statements_;
  std::set<int64_t> focused_;
};

}  // namespace sensorium::query
