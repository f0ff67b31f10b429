// Shortens the values of rows that are read one after another, so that a large `this` does not
// crowd out the other arguments and the result.
//
// A small value is left alone. A large one loses the function's own namespace and keeps the fields
// that say most. If it has an identity and was shown before, it keeps only the fields that differ
// from then, and is a bare `Type#n` if none does.

#ifndef QUERY_RENDER_ABRIDGER_H_
#define QUERY_RENDER_ABRIDGER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "query/lang/language.h"
#include "query/trace/payload.h"

namespace sensorium::render {

// All in bytes of printed text.
struct Density {
  size_t small = 100;    // A value up to this long is never touched.
  size_t room = 160;     // About how long a larger object may be.
  size_t text = 200;     // For a string that is not inside another value.
  size_t changes = 320;  // For a call's out-parameters together; the first is always shown.
  bool drops_every_scope = false;  // From small values too.
  bool is_budgeted = false;        // It holds even where the language keeps its rows whole.
};

class Abridger {
 public:
  explicit Abridger(const lang::Language& language) : language_(language) {}

  const lang::Language& language() const { return language_; }

  // `value` belongs to a call of `qualname`. The caller must print what it gets.
  trace::Value Shorten(const trace::Value& value, const std::string& qualname,
                       const Density& density);

  std::string TextOf(const trace::Value& value) const;

 private:
  void Fit(trace::Value& value, size_t room) const;
  void FitFields(trace::Value& object, size_t room) const;
  void FitElements(trace::Value& container, size_t room) const;
  void DropFieldsShownBefore(const std::string& whole_type, trace::Value& object);

  const lang::Language& language_;
  std::map<std::pair<int64_t, std::string>, std::vector<std::string>> fields_last_shown_;
};

}  // namespace sensorium::render

#endif  // QUERY_RENDER_ABRIDGER_H_
