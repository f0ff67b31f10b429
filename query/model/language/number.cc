#include "query/model/language/number.h"

#include <gmpxx.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

namespace sensorium::lang {

struct Number::Big {
  mpz_class value;
};

namespace {

using Operator = Number::Operator;

double ApplyToReals(Operator op, double left, double right) {
  if (op == Operator::kAdd) return left + right;
  if (op == Operator::kSubtract) return left - right;
  if (op == Operator::kMultiply) return left * right;
  if (op == Operator::kRealQuotient) return left / right;
  const double remainder = std::fmod(left, right);
  return remainder != 0 && (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

// Nothing where the result might not fit.
std::optional<int64_t> ApplyToSmall(Operator op, int64_t left, int64_t right) {
  int64_t result = 0;
  const bool are_natural = left >= 0 && right >= 0;
  switch (op) {
    case Operator::kAdd:
      return __builtin_add_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::kSubtract:
      return __builtin_sub_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::kMultiply:
      return __builtin_mul_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::kTruncatedQuotient:
      return are_natural ? std::optional(left / right) : std::nullopt;
    case Operator::kFlooredRemainder:
    case Operator::kTruncatedRemainder:
      return are_natural ? std::optional(left % right) : std::nullopt;
    case Operator::kAnd:
      return left & right;
    default:
      return std::nullopt;
  }
}

mpz_class ApplyToBig(Operator op, const mpz_class& left, const mpz_class& right) {
  switch (op) {
    case Operator::kAdd:
      return left + right;
    case Operator::kSubtract:
      return left - right;
    case Operator::kMultiply:
      return left * right;
    case Operator::kRealQuotient:
    case Operator::kTruncatedQuotient:
      return left / right;
    case Operator::kTruncatedRemainder:
      return left % right;
    case Operator::kAnd:
      return left & right;
    case Operator::kOr:
      return left | right;
    case Operator::kXor:
      return left ^ right;
    case Operator::kShiftLeft:
      return left << right.get_ui();
    case Operator::kShiftRight:
      return left >> right.get_ui();
    case Operator::kFlooredRemainder:
      break;
  }
  mpz_class remainder;
  mpz_fdiv_r(remainder.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
  return remainder;
}

std::string_view WithoutPlus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

}  // namespace

Number::Number(Big big) {
  if (big.value.fits_slong_p()) {
    small_ = big.value.get_si();
  } else {
    big_ = std::make_shared<const Big>(std::move(big));
  }
}

Number Number::Integer(int64_t value) {
  Number number;
  number.small_ = value;
  return number;
}

Number Number::Real(double value) {
  Number number;
  number.is_integer_ = false;
  number.real_ = value;
  return number;
}

std::optional<Number> Number::ParseInteger(std::string_view text, int base) {
  text = WithoutPlus(text);
  int64_t small = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), small, base);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  if (error == std::errc()) return Integer(small);
  return Number(Big{mpz_class(std::string(text), base)});
}

std::optional<Number> Number::Parse(std::string_view text) {
  if (std::optional<Number> integer = ParseInteger(text)) return integer;
  text = WithoutPlus(text);
  double real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  return Real(error == std::errc() ? real : std::strtod(std::string(text).c_str(), nullptr));
}

Number::Big Number::Widened() const { return big_ != nullptr ? *big_ : Big{mpz_class(small_)}; }

std::optional<int64_t> Number::AsInt64() const {
  return is_integer_ && big_ == nullptr ? std::optional(small_) : std::nullopt;
}

// GMP's own conversion truncates where a compiler's rounds.
double Number::AsDouble() const {
  if (!is_integer_) return real_;
  return big_ != nullptr ? std::strtod(Text().c_str(), nullptr) : static_cast<double>(small_);
}

std::string Number::Text() const {
  if (is_integer_) return big_ != nullptr ? big_->value.get_str() : std::to_string(small_);
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), real_).ptr};
}

Number Number::Negated() const {
  return is_integer_ ? Number().Apply(Operator::kSubtract, *this) : Real(-real_);
}

Number Number::Apply(Operator op, const Number& right) const {
  if (!is_integer_ || !right.is_integer_ || op == Operator::kRealQuotient) {
    return Real(ApplyToReals(op, AsDouble(), right.AsDouble()));
  }
  if (big_ == nullptr && right.big_ == nullptr) {
    if (const auto result = ApplyToSmall(op, small_, right.small_)) return Integer(*result);
  }
  return Number(Big{ApplyToBig(op, Widened().value, right.Widened().value)});
}

std::partial_ordering Number::operator<=>(const Number& other) const {
  if (!is_integer_) return other.is_integer_ ? 0 <=> (other <=> *this) : real_ <=> other.real_;
  if (other.is_integer_) {
    if (big_ == nullptr && other.big_ == nullptr) return small_ <=> other.small_;
    return cmp(Widened().value, other.Widened().value) <=> 0;
  }
  if (std::isnan(other.real_)) return std::partial_ordering::unordered;
  constexpr int64_t kExactInADouble = int64_t{1} << std::numeric_limits<double>::digits;
  if (big_ == nullptr && small_ > -kExactInADouble && small_ < kExactInADouble) {
    return AsDouble() <=> other.real_;
  }
  return cmp(Widened().value, other.real_) <=> 0;
}

}  // namespace sensorium::lang
