#ifndef QUERY_MODEL_PREDICATE_TOKENS_H_
#define QUERY_MODEL_PREDICATE_TOKENS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/unescape.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {

struct Token {
  enum class Kind : uint8_t { kWord, kLiteral, kMark, kEnd };

  Kind kind = Kind::kEnd;
  size_t at = 0;
  std::string_view text = {};
  lang::Scalar literal = {};
  bool is_cpp_only = false;
};

// The last is a kEnd. They point into `predicate`.
absl::StatusOr<std::vector<Token>> Tokenise(std::string_view predicate, text::HexEscape hex);

// One line that quotes the predicate and marks the place.
absl::Status FaultAt(std::string_view predicate, size_t at, const std::string& problem);

}  // namespace sensorium::query

#endif  // QUERY_MODEL_PREDICATE_TOKENS_H_
