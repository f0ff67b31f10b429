// The predicates of `watch`. docs/state.md has the grammar.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/model/language/dialect.h"
#include "query/model/state/place.h"

namespace sensorium::query {

struct Expression {
  enum class Kind : uint8_t {
    kLiteral,
    kPlace,
    kLength,    // Of a place.
    kIsEmpty,   // Likewise.
    kContains,  // A literal, then a place.
    kNot,
    kNegate,
    kAnd,
    kOr,
    // Those that need both operands.
    kEqual,
    kUnequal,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kArithmetic,
  };

  bool IsOrdering() const { return kind >= Kind::kLess && kind <= Kind::kGreaterOrEqual; }
  bool IsEquality() const { return kind == Kind::kEqual || kind == Kind::kUnequal; }

  Kind kind = Kind::kLiteral;
  // Of a kArithmetic. `/` and `%` are here as Python has them.
  std::optional<lang::Number::Operator> arithmetic = {};
  std::vector<Expression> operands = {};  // For a place, its kExpression indices in order.
  lang::Scalar literal = {};
  std::optional<int64_t> character = {};  // What a literal such as 'a' is beside a number.
  Place place = {};
  std::string spelling = {};  // Of a place, as typed.
  bool gives_bool = false;    // `&&` and `||` do; `and` and `or` give one of their operands.
};

struct Predicate {
  // kCpp takes all that kCommon does.
  enum class Grammar : uint8_t { kCommon, kCpp };

  // An error points at the fault.
  static absl::StatusOr<Predicate> Parse(const std::string& text, Grammar grammar);

  // Each once, in the order typed.
  std::vector<const Expression*> Places() const;
  // The variables that they start from.
  std::vector<std::string> Names() const;

  Expression root;
};

}  // namespace sensorium::query
