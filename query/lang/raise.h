// A raise and what became of it, as a language's rules judge it.

#ifndef QUERY_LANG_RAISE_H_
#define QUERY_LANG_RAISE_H_

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/trace/reader.h"

namespace sensorium::lang {

// In the order of a tally.
enum class Disposition : uint8_t { kSwallowed, kUncaught, kReRaised, kPropagated, kAmbiguous };

inline constexpr std::array<std::string_view, 5> kDispositionNames = {
    "swallowed", "uncaught", "re-raised", "propagated", "ambiguous"};

// An event, or failing that a frame, and where it is in the source.
struct Place {
  trace::OptionalInt event_id = {};
  trace::OptionalInt frame_id = {};
  int64_t code_id = 0;
  std::string qualname = {};
  trace::OptionalInt line = {};
};

struct Verdict {
  Disposition disposition = Disposition::kAmbiguous;
  std::string reason = {};       // A word or two, the same for every verdict of its kind.
  std::optional<Place> at = {};  // The handler, or wherever else its story ends.
  std::string evidence = {};
  std::optional<trace::Exception> successor = {};  // What was thrown in its place.
  bool is_expected = false;                        // The test itself asked for it.
  trace::OptionalInt reported_after = {};  // The event that a failed assertion about it follows.
};

struct Raise {
  trace::Event origin;  // A RAISE, or the RETURN that made an error value.
  std::string qualname;
  Verdict verdict;
  std::vector<Place> route = {};  // The callers that passed an error value on.
};

// Events with ids from `first` to `last`.
struct EventRange {
  int64_t first = 0;
  int64_t last = 0;
  // Nothing later is read. Enough to learn how far a raise had got by then, but not for a verdict.
  int64_t horizon = std::numeric_limits<int64_t>::max();
};

}  // namespace sensorium::lang

#endif  // QUERY_LANG_RAISE_H_
