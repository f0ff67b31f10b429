#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sensorium::lang {

// An integer of any size, or a double. The two compare exactly.
class Number {
 public:
  // The operators from kTruncatedQuotient on are for integers only.
  enum class Operator : uint8_t {
    kAdd,
    kSubtract,
    kMultiply,
    kRealQuotient,
    kFlooredRemainder,
    kTruncatedQuotient,
    kTruncatedRemainder,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
  };

  Number() = default;
  static Number Integer(int64_t value);
  static Number Real(double value);

  // Digits with an optional sign.
  static std::optional<Number> ParseInteger(std::string_view text, int base = 10);
  // A decimal integer, or else a real; `nan` and `inf` in any of their spellings too.
  static std::optional<Number> Parse(std::string_view text);

  bool is_integer() const { return is_integer_; }
  bool IsZero() const { return is_integer_ ? big_ == nullptr && small_ == 0 : real_ == 0; }
  std::optional<int64_t> AsInt64() const;
  double AsDouble() const;
  std::string Text() const;

  Number Negated() const;
  // The caller rules out a zero divisor, and a shift by a negative or an enormous count.
  Number Apply(Operator op, const Number& right) const;

  std::partial_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return std::is_eq(*this <=> other); }

 private:
  struct Big;

  explicit Number(Big big);
  Big Widened() const;

  bool is_integer_ = true;
  int64_t small_ = 0;
  double real_ = 0;
  std::shared_ptr<const Big> big_;  // Only for an integer that `small_` cannot hold.
};

}  // namespace sensorium::lang
