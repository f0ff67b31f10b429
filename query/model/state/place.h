// A variable or a part of one, as LINE rows and statements spell it: `n`, `p->next->id`, `v[3]`.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"
#include "query/trace/payload.h"

namespace sensorium::query {

struct Place {
  struct Step {
    // An index is a kKey if it is a string, and a kExpression if its value is not spelled out.
    enum class Kind : uint8_t { kField, kPointee, kIndex, kKey, kExpression };

    bool operator==(const Step&) const = default;

    Kind kind = Kind::kField;
    std::string text = {};
  };

  // Nothing for a place with no such spelling, such as `f(...).x`.
  static std::optional<Place> Parse(std::string_view spelling);

  // The variable that a spelling starts from, found without parsing the rest.
  static std::string_view RootOf(std::string_view spelling);

  std::string root;
  std::vector<Step> steps = {};
};

using Steps = std::span<const Place::Step>;

// Why a place has no value to compare.
enum class Absence : uint8_t {
  kNotInScope,
  kOnlyAtReturn,
  kNoResult,
  kNoSuchField,
  kBeyondCapture,
  kNotRead,
  kUninitialised,
  kWithheld,
  kObject,
  kContainer,
  kTruncated,
  kNoLength,
  kSampleUndecided,
  kSignUnknown,
  kSeveralEnumerators,
  kPointer,
  kOnlyOnEntry,
  kGuessed,
  // These are faults of the program or the predicate, and not of the recording.
  kNullPointer,
  kOutOfRange,
};
SENSORIUM_ENUM_NAMES(Absence, {kNotInScope, "not_in_scope"}, {kOnlyAtReturn, "only_at_return"},
                     {kNoResult, "no_result"}, {kNoSuchField, "no_such_field"},
                     {kBeyondCapture, "beyond_capture"}, {kNotRead, "not_read"},
                     {kUninitialised, "uninitialised"}, {kWithheld, "redacted"},
                     {kObject, "object"}, {kContainer, "container"}, {kTruncated, "truncated"},
                     {kNoLength, "no_length"}, {kSampleUndecided, "sample_undecided"},
                     {kSignUnknown, "sign_unknown"}, {kSeveralEnumerators, "several_enumerators"},
                     {kPointer, "pointer"}, {kOnlyOnEntry, "only_on_entry"}, {kGuessed, "guessed"},
                     {kNullPointer, ""}, {kOutOfRange, ""});

// Of a capture that is `unread`.
Absence WhyUnread(const trace::Value& value);

// A C array, or what a pointer with a length points at. `*p` and `p->x` mean its first element.
bool IsArray(const trace::Value& value);

// What some steps lead to.
struct Reached {
  // Null if there is nothing; `absence` then says why.
  const trace::Value* value = nullptr;
  Absence absence = Absence::kNotInScope;
  std::optional<char> character = {};  // If the last step picked one out of the text `value`.
  bool is_pointee = false;             // So it is no longer the pointer, though captured alike.

  // A capture of its own, for printing.
  trace::Value Copy() const;
};

// A pointer is captured as what it points at, so following one leads to the same capture. That
// goes for text too, where a capture does not say if `*p` is the whole or its first character.
Reached Follow(const trace::Value& start, Steps steps);

// A place that a statement assigns is captured from itself, and so reaches further than the
// readings of its variable that follow. This cuts `assigned`, which lies `steps` from the variable,
// to what those would find changed. Returns whether it cut anything.
bool CutToVariablesReach(trace::Value& assigned, Steps steps);

}  // namespace sensorium::query
