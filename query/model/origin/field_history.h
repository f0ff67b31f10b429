// The changes to one field of one object, and what made each.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/model/origin/value_step.h"
#include "query/model/scope.h"
#include "query/model/state/place.h"

namespace sensorium::query {

struct FieldChange {
  enum class Kind : uint8_t {
    kFirstSeen,  // No change: the value that it had.
    kWritten,
    kFoundChanged,  // After a statement, or at the end of a call.
    kBetween,       // Two events, in code that does not show it.
  };

  Kind kind = Kind::kWritten;
  std::optional<trace::Value> before = {};  // Absent if it had none, or that was not captured.
  std::optional<trace::Value> after = {};
  int64_t event_id = 0;
  int64_t earlier_event_id = 0;  // The last that showed the old value.
  std::string function = {};
  std::string file = {};
  trace::OptionalInt line = {};
};
SENSORIUM_ENUM_NAMES(FieldChange::Kind, {kFirstSeen, "first_seen"}, {kWritten, "written"},
                     {kFoundChanged, "found_changed"}, {kBetween, "between"});

struct FieldHistory {
  std::vector<FieldChange> changes;
  bool has_more = false;
  // Why a change could have been missed.
  std::set<int64_t> unfocused_code;
  bool has_uncaptured_part = false;
  bool is_in_doubt_at_end = false;  // Its memory was written after it was last seen.
};

struct FieldQuestion {
  trace::Value object;
  std::vector<Place::Step> field;
  int64_t after_event = 0;
  int64_t most_changes = 0;
};

FieldHistory FindFieldHistory(Recording& recording, const Statements& statements,
                              const Scope& scope, const FieldQuestion& question);

}  // namespace sensorium::query
