// Rules out most events that `grep` cannot match, without decoding their payloads.
// query/trace/payload_text.h says what that saves.
//
// Each run of letters, and each run of digits, in an event's row is copied from its stored JSON,
// its function's name, its id or its line, or is one of the few words that rows add. So a pattern
// can match only if each of its own runs is found in one of those. The exception is text that a row
// respells, and such a payload is never ruled out.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "query/model/language/language.h"

namespace sensorium::query {

class RowFilter {
 public:
  RowFilter(const lang::Language& language, std::string_view pattern);

  // `json` is the payload itself, not a reference to one.
  bool MayMatch(int64_t id, int64_t line, std::string_view qualname, std::string_view json) const;

 private:
  std::vector<std::string> runs_;  // Longest first; none is part of a row's own word.
};

}  // namespace sensorium::query
