// Shortens the values of rows that are read one after another, so that a large `this` does not
// crowd out the other arguments and the result.
//
// A small value is left alone. A large one loses the function's own namespace. It keeps the fields
// that the call is concerned with, and then those that say most. If it has an identity and was
// shown before, those others are kept only if they differ from then, so it may be a bare `Type#n`.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "query/model/language/language.h"
#include "query/model/recording.h"
#include "query/trace/payload.h"

namespace sensorium::query {

// All in bytes of printed text.
struct Density {
  size_t small = 100;    // A value up to this long is never touched.
  size_t room = 160;     // About how long a larger object may be.
  size_t text = 200;     // For a string that is not inside another value.
  size_t changes = 320;  // For a call's out-parameters together; the first is always shown.
  bool drops_every_scope = false;  // From small values too.
  bool is_budgeted = false;        // It holds even where the language keeps its rows whole.
  bool keeps_nulls = false;        // The call crashed, perhaps on one.
};

class Abridger {
 public:
  explicit Abridger(const lang::Language& language) : language_(language) {}
  // Fields whose text holds `sought` are kept before any other.
  explicit Abridger(const RunHeader& run, std::string sought = "")
      : language_(*run.language), fields_used_(run.fields_used), sought_(std::move(sought)) {}

  const lang::Language& language() const { return language_; }

  // `value` belongs to a call of `qualname`. The caller must print what it gets.
  // `changes` are the call's out-parameters.
  trace::Value Shorten(const trace::Value& value, const std::string& qualname,
                       const Density& density, std::span<const trace::Value> changes = {});

  std::string TextOf(const trace::Value& value) const;

 private:
  // What the value in hand is shortened for.
  struct Purpose {
    std::set<std::string> fields;  // Those that the call mentions or changed.
    Density density;
  };

  struct Shown {
    std::vector<std::string> fields;  // As they were when the object was last shown.
    std::set<std::string> printed;    // The names of those that a row has as they still are.
  };

  // 0 for a field that is of no concern; the higher, the sooner it is kept.
  int ConcernWith(const trace::Value& field) const;
  void Fit(trace::Value& value, size_t room) const;
  void FitFields(trace::Value& object, size_t room) const;
  void FitElements(trace::Value& container, size_t room) const;
  void DropFieldsShownBefore(Shown& shown, trace::Value& object) const;

  const lang::Language& language_;
  trace::FieldsUsed fields_used_;
  std::string sought_;
  Purpose purpose_;
  std::map<std::pair<int64_t, std::string>, Shown> shown_;
};

}  // namespace sensorium::query
