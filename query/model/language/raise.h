// A raise and what became of it, as a language's rules judge it.

#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/tables/reader.h"

namespace sensorium::lang {

enum class Disposition : uint8_t {
  kSwallowed,
  kUncaught,
  kReRaised,
  kPanicked,
  kReturnedToHarness,
  kPropagated,
  kAmbiguous
};
SENSORIUM_ENUM_NAMES(Disposition, {kSwallowed, "swallowed"}, {kUncaught, "uncaught"},
                     {kReRaised, "re-raised"}, {kPanicked, "panicked"},
                     {kReturnedToHarness, "returned-to-harness"}, {kPropagated, "propagated"},
                     {kAmbiguous, "ambiguous"});

// An event, or failing that a frame, and where it is in the source.
struct Place {
  trace::OptionalInt event_id = {};
  trace::OptionalInt frame_id = {};
  int64_t code_id = 0;
  std::string qualname = {};
  trace::OptionalInt line = {};
  std::string how = {};  // For a hop: what became of the error there.
};

inline Place PlaceOf(trace::Reader& reader, const trace::Event& event) {
  return {event.id, event.frame_id, event.code_id.value_or(0),
          event.code_id ? reader.CodeOf(*event.code_id).qualname : "?", event.line};
}

inline Place PlaceOf(trace::Reader& reader, const trace::Frame& frame) {
  return {std::nullopt, frame.id, frame.code_id, reader.CodeOf(frame.code_id).qualname};
}

struct Verdict {
  Disposition disposition = Disposition::kAmbiguous;
  std::string reason = {};       // A word or two, the same for every verdict of its kind.
  std::optional<Place> at = {};  // The handler, or wherever else its story ends.
  std::string evidence = {};
  std::optional<trace::Exception> successor = {};  // What was thrown in its place, or after it.
  bool is_expected = false;                        // The test itself asked for it.
  trace::OptionalInt reported_after = {};  // The event that a failed assertion about it follows.
};

inline Verdict Ambiguous(std::string reason, std::optional<Place> at, std::string evidence) {
  return {Disposition::kAmbiguous, std::move(reason), std::move(at), std::move(evidence)};
}

struct Raise {
  trace::Event origin;  // A RAISE, the RETURN that made an error value, or a first HANDLED.
  std::string qualname;
  Verdict verdict;
  // The callers that passed an error value on; or, with a `how` each, all of its rows.
  std::vector<Place> route = {};
};

// What `exceptions` says above the raises, without judging it: `label: count`, then the items.
struct Aside {
  std::string label;
  int64_t count = 0;  // 0 for a banner.
  std::string meaning = {};
  std::vector<std::string> items = {};
  bool is_of_raises = false;  // They happened, though none has a disposition.
  bool is_uncaught = false;
};

// How a language's raises are asked for and listed.
struct RaiseRules {
  std::optional<trace::Capability> capability = {};  // That a trace must have.
  bool groups_shapes = true;
  bool spans_invocations = true;
  bool shouts_verdicts = false;
  std::vector<std::string> tallied_reasons = {};  // Of ambiguous verdicts, in order.
};

// Events with ids from `first` to `last`.
struct EventRange {
  bool Holds(int64_t id) const { return id >= first && id <= last; }

  int64_t first = 0;
  int64_t last = 0;
  // Nothing later is read. Enough to learn how far a raise had got by then, but not for a verdict.
  int64_t horizon = std::numeric_limits<int64_t>::max();
};

}  // namespace sensorium::lang
