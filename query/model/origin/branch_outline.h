// A function's conditions and jumps: `branches` in docs/trace-format.md.

#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct BranchOutline {
  struct Position {
    auto operator<=>(const Position&) const = default;

    int64_t line = 0;
    int64_t column = 0;
  };
  struct Lines {
    bool Has(int64_t line) const { return line >= first && line <= last; }

    int64_t first = 0;
    int64_t last = 0;
  };
  // An entry, and the outcome that is meant.
  struct Way {
    size_t entry = 0;
    bool outcome = false;
  };
  struct Leaf {
    Position start;
    bool settles[2] = {};  // Whether being false, or true, makes the whole condition so.
  };
  struct Entry {
    enum class Kind : uint8_t { kCondition, kArm, kJump };

    Kind kind = Kind::kCondition;
    std::optional<Way> guard;  // It is always an earlier entry.
    Lines lines[2];            // That it guards if false, and if true; or that a jump passes over.
    int64_t line = 0;          // Of the condition, the switch or the jump.
    Position end;
    std::vector<Leaf> leaves;
  };

  // The ways that lead to a way or to a line, outermost first.
  std::vector<Way> WaysTo(std::optional<Way> way) const;
  std::vector<Way> WaysTo(int64_t line) const;

  // The line of the `break`, `continue` or `goto` that must have run between two statements.
  // `outcome` is that of the first, if it is a condition.
  std::optional<int64_t> JumpBetween(int64_t line, std::optional<bool> outcome,
                                     int64_t next_line) const;

  int64_t last_line = 0;
  bool has_entries = true;  // They are left out for a process that was only counted.
  std::vector<Entry> entries;
};

// By code id, for the functions that were called.
std::map<int64_t, BranchOutline> ReadBranchOutlines(Recording& recording);

}  // namespace sensorium::query
