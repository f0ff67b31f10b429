// Finding nothing among the captures proves nothing if what was sought could lie in a part that was
// clipped, withheld or never reached. A trace has no declarations, so what such a part could hold
// is judged by what is left of it: the kind of a withheld value, the elements in a container's
// sample, the elements behind a pointer that its function indexes. An object that was not entered,
// a pointer that was not followed and a `void*` that is looked through could hold anything.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/place.h"
#include "query/model/tables/reader.h"

namespace sensorium::query {

// What the missing part of a value could hold.
struct UnseenContents {
  bool numbers = false;
  bool truths = false;
  bool text = false;
  bool symbols = false;  // Numbers with a spelling: characters and enumerators.
  bool anything = false;
  std::string_view start = {};  // Of a single text, as far as it is known.
};

struct UnseenSearch {
  int64_t after = 0;
  std::optional<std::string> kind = {};  // Of the events.
  bool with_exceptions = false;
};

// The names that have this mark in the function's `fields_used`: "[]" or "=".
std::set<std::string> NamesMarked(Recording& recording, int64_t code_id, std::string_view mark);

// Fields that some function indexes without regard to the field that is taken for their length, as
// in a hash table. An index past that length need not be out of range.
class LooselyCountedFields {
 public:
  explicit LooselyCountedFields(const RunHeader& run);

  bool AreOnTheWay(const std::string& root, Steps steps) const;

 private:
  std::set<std::string> names_;
};

// The first in scope that `could_match` accepts, as a shortfall. Nothing in another language's
// trace.
std::optional<Shortfall> FindUnseenValue(
    Recording& recording, const Scope& scope, const UnseenSearch& search,
    absl::FunctionRef<bool(const UnseenContents&, const trace::Event&)> could_match);

}  // namespace sensorium::query
