#include "query/model/predicate/expression.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/base/unescape.h"
#include "query/base/utf8.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

using lang::Number;
using lang::Scalar;
using text::IsNameByte;
using Kind = Expression::Kind;
using Operator = Number::Operator;
using Step = Place::Step;

constexpr int kDeepestNesting = 50;
// A chain such as `a + b + c` is as deep as it is long, so this bounds the evaluator's recursion.
constexpr size_t kLongestPredicate = 4096;

struct Token {
  enum class Kind : uint8_t { kWord, kLiteral, kMark, kEnd };

  Kind kind = Kind::kEnd;
  size_t at = 0;
  std::string_view text = {};
  lang::Scalar literal = {};
  bool is_cpp_only = false;
};

// Of two that start alike, the longer comes first.
constexpr std::string_view kCppMarks[] = {"&&", "||", "->", "<<", ">>", "&", "|", "^", "!", "."};
constexpr std::string_view kCommonMarks[] = {"<=", ">=", "==", "!=", "<", ">", "+", "-", "*",
                                             "/",  "%",  "(",  ")",  "[", "]", "{", "}"};
constexpr size_t kBytesQuoted = 200;

// One line that quotes the predicate and marks the place.
absl::Status FaultAt(std::string_view predicate, size_t at, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat(
      "bad predicate `", text::Clipped(predicate, kBytesQuoted), "` at column ",
      CountCharacters(predicate.substr(0, at)) + 1, " (",
      at == predicate.size() ? "its end" : "`" + text::Clipped(predicate.substr(at), 20) + "`",
      "): ", problem));
}

std::optional<Scalar> Constant(std::string_view word) {
  if (word == "None" || word == "null" || word == "nullptr" || word == "NULL" ||
      word == "nullopt" || word == "std::nullopt") {
    return Scalar();
  }
  if (word == "undefined") return Scalar{Scalar::Kind::kUndefined};
  if (word == "True" || word == "true") return Scalar::Bool(true);
  if (word == "False" || word == "false") return Scalar::Bool(false);
  return std::nullopt;
}

void TakeWord(std::string_view rest, Token& token) {
  size_t end = 0;
  while (end < rest.size() && IsNameByte(rest[end])) {
    ++end;
    if (rest.substr(end).starts_with("::") && end + 2 < rest.size() && IsNameByte(rest[end + 2])) {
      end += 2;
      token.is_cpp_only = true;
    }
  }
  token.text = rest.substr(0, end);
  const std::optional<Scalar> constant = Constant(token.text);
  token.kind = constant ? Token::Kind::kLiteral : Token::Kind::kWord;
  token.literal = constant.value_or(Scalar());
  token.is_cpp_only |= token.text == "nullptr" || token.text == "NULL" || token.text == "nullopt";
}

std::optional<Number> ReadNumber(std::string_view text, bool& is_cpp_only) {
  const std::string lower = absl::AsciiStrToLower({text.data(), text.size()});
  std::string_view digits = lower;
  const bool is_hex = digits.starts_with("0x");
  const bool is_real = !is_hex && digits.find_first_of(".e") != std::string_view::npos;
  digits = digits.substr(0, digits.find_last_not_of(is_real ? "fl" : "ul") + 1);
  const bool is_binary = digits.starts_with("0b");
  is_cpp_only = is_hex || is_binary || digits.size() < text.size();
  if (is_hex || is_binary) return Number::ParseInteger(digits.substr(2), is_hex ? 16 : 2);
  if (is_real || digits.find_first_not_of('0') == std::string_view::npos || digits.front() != '0') {
    return Number::Parse(digits);
  }
  is_cpp_only = true;
  return Number::ParseInteger(digits, 8);
}

bool TakeNumber(std::string_view rest, Token& token) {
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  size_t end = 1;
  while (end < rest.size() && (IsNameByte(rest[end]) || rest[end] == '.' ||
                               ((rest[end] == '+' || rest[end] == '-') && !is_hex &&
                                absl::ascii_tolower(rest[end - 1]) == 'e'))) {
    ++end;
  }
  token.kind = Token::Kind::kLiteral;
  token.text = rest.substr(0, end);
  const std::optional<Number> number = ReadNumber(token.text, token.is_cpp_only);
  token.literal = Scalar::Of(number.value_or(Number()));
  return number.has_value();
}

bool TakeString(std::string_view rest, text::HexEscape hex, Token& token) {
  const std::optional<text::Quoted> quoted = text::TakeQuoted(rest, hex);
  if (!quoted) return false;
  token.kind = Token::Kind::kLiteral;
  token.text = rest.substr(0, quoted->length);
  token.literal = Scalar::Text(quoted->text);
  return true;
}

bool TakeMark(std::string_view rest, Token& token) {
  token.kind = Token::Kind::kMark;
  const auto starts_rest = [&](std::string_view mark) { return rest.starts_with(mark); };
  const auto* cpp = std::ranges::find_if(kCppMarks, starts_rest);
  const auto* common = std::ranges::find_if(kCommonMarks, starts_rest);
  if (common != std::end(kCommonMarks)) token.text = *common;
  token.is_cpp_only = cpp != std::end(kCppMarks) && cpp->size() > token.text.size();
  if (token.is_cpp_only) token.text = *cpp;
  return !token.text.empty();
}

// The last is a kEnd. They point into `predicate`.
absl::StatusOr<std::vector<Token>> Tokenise(std::string_view predicate, text::HexEscape hex) {
  std::vector<Token> tokens;
  for (size_t at = 0; at < predicate.size();) {
    const std::string_view rest = predicate.substr(at);
    if (absl::ascii_isspace(rest.front())) {
      ++at;
      continue;
    }
    Token& token = tokens.emplace_back(Token{.at = at});
    if (absl::ascii_isdigit(rest[rest.starts_with('.') && rest.size() > 1 ? 1 : 0])) {
      if (!TakeNumber(rest, token)) return FaultAt(predicate, at, "this is not a number");
    } else if (IsNameByte(rest.front())) {
      TakeWord(rest, token);
    } else if (rest.front() == '"' || rest.front() == '\'') {
      if (!TakeString(rest, hex, token)) {
        return FaultAt(predicate, at, "this text has no closing quote, or a bad escape");
      }
    } else if (!TakeMark(rest, token)) {
      return FaultAt(
          predicate, at,
          rest.front() == '=' ? "write == to compare" : "predicates have no such operator");
    }
    at += token.text.size();
  }
  tokens.push_back({.at = predicate.size()});
  return tokens;
}

// Loosest first. The operators bind as in C++, and `not` as in Python.
enum Level : uint8_t {
  kOrLevel,
  kAndLevel,
  kNotLevel,
  kBitOrLevel,
  kBitXorLevel,
  kBitAndLevel,
  kComparisonLevel,
  kShiftLevel,
  kSumLevel,
  kProductLevel,
  kUnaryLevel,
};

struct BinaryOperator {
  std::string_view text;
  Level level;
  Kind kind;
  std::optional<Operator> arithmetic = {};
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"or", kOrLevel, Kind::kOr},
    {"||", kOrLevel, Kind::kOr},
    {"and", kAndLevel, Kind::kAnd},
    {"&&", kAndLevel, Kind::kAnd},
    {"|", kBitOrLevel, Kind::kArithmetic, Operator::kOr},
    {"^", kBitXorLevel, Kind::kArithmetic, Operator::kXor},
    {"&", kBitAndLevel, Kind::kArithmetic, Operator::kAnd},
    {"==", kComparisonLevel, Kind::kEqual},
    {"!=", kComparisonLevel, Kind::kUnequal},
    {"<", kComparisonLevel, Kind::kLess},
    {"<=", kComparisonLevel, Kind::kLessOrEqual},
    {">", kComparisonLevel, Kind::kGreater},
    {">=", kComparisonLevel, Kind::kGreaterOrEqual},
    {"<<", kShiftLevel, Kind::kArithmetic, Operator::kShiftLeft},
    {">>", kShiftLevel, Kind::kArithmetic, Operator::kShiftRight},
    {"+", kSumLevel, Kind::kArithmetic, Operator::kAdd},
    {"-", kSumLevel, Kind::kArithmetic, Operator::kSubtract},
    {"*", kProductLevel, Kind::kArithmetic, Operator::kMultiply},
    {"/", kProductLevel, Kind::kArithmetic, Operator::kRealQuotient},
    {"%", kProductLevel, Kind::kArithmetic, Operator::kFlooredRemainder},
};

Expression Of(Kind kind, Expression operand) {
  Expression expression = {.kind = kind};
  expression.operands.push_back(std::move(operand));
  return expression;
}

Expression Of(Kind kind, Expression left, Expression right) {
  Expression expression = Of(kind, std::move(left));
  expression.operands.push_back(std::move(right));
  return expression;
}

// Recursive descent, with one rule for all the levels of binary operators. It parses both grammars,
// and refuses what only C++ has if the trace is of another language. After its first fault it
// stands at the end, so that every rule gives up.
class Parser {
 public:
  Parser(std::string_view text, std::vector<Token> tokens, Predicate::Grammar grammar)
      : text_(text), tokens_(std::move(tokens)), is_cpp_(grammar == Predicate::Grammar::kCpp) {}

  absl::StatusOr<Predicate> Parse() {
    for (const Token& token : tokens_) {
      if (token.is_cpp_only) NeedCpp(token.at);
    }
    Predicate predicate = {Binary(kOrLevel)};
    if (Peek().kind != Token::Kind::kEnd) {
      Fail(Peek().at, Peek().text == "is" ? "write == for `is`" : "expected an operator");
    }
    if (!status_.ok()) return status_;
    return predicate;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  bool Take(std::string_view text) {
    if (Peek().text != text) return false;
    ++next_;
    return true;
  }

  void Expect(std::string_view text) {
    if (!Take(text)) Fail(Peek().at, absl::StrCat("expected `", std::string(text), "`"));
  }

  void Fail(size_t at, const std::string& problem) {
    status_.Update(FaultAt(text_, at, problem));
    next_ = tokens_.size();
  }

  void NeedCpp(size_t at) {
    if (!is_cpp_) Fail(at, "only a C or C++ trace takes this");
  }

  Expression Nested(Level level) {
    if (++nesting_ > kDeepestNesting) {
      Fail(Peek().at, absl::StrCat("it nests more than ", kDeepestNesting, " deep"));
    }
    Expression inner = Binary(level);
    --nesting_;
    return inner;
  }

  const BinaryOperator* OperatorAt(Level level) const {
    const auto* found = std::ranges::find(kBinaryOperators, Peek().text, &BinaryOperator::text);
    return found != std::end(kBinaryOperators) && found->level == level ? found : nullptr;
  }

  Expression Binary(Level level) {
    if (level == kUnaryLevel) return Unary();
    if (level == kComparisonLevel) return Comparison();
    if (level == kNotLevel && Take("not")) return Of(Kind::kNot, Nested(kNotLevel));
    const auto tighter = static_cast<Level>(level + 1);
    Expression left = Binary(tighter);
    while (const BinaryOperator* found = OperatorAt(level)) {
      ++next_;
      left = Of(found->kind, std::move(left), Binary(tighter));
      left.arithmetic = found->arithmetic;
      left.gives_bool = found->text == "&&" || found->text == "||";
    }
    return left;
  }

  bool TakeEmpty() {
    const std::string pair = std::string(Peek().text).append(Peek(1).text);
    if (pair != "{}" && pair != "[]" && pair != "()") return false;
    next_ += 2;
    return true;
  }

  Expression RequirePlace(Expression expression, size_t at, const std::string& use) {
    if (expression.kind != Kind::kPlace) Fail(at, use + " takes a name");
    return expression;
  }

  Expression NextPlace(const std::string& use) {
    const size_t at = Peek().at;
    return RequirePlace(Nested(kShiftLevel), at, use);
  }

  Expression EmptyTest(Kind comparison, Expression place, size_t at) {
    if (comparison != Kind::kEqual && comparison != Kind::kUnequal) {
      Fail(at, "an empty container compares only with == and !=");
    }
    Expression test = Of(Kind::kIsEmpty, RequirePlace(std::move(place), at, "a test for empty"));
    return comparison == Kind::kEqual ? test : Of(Kind::kNot, std::move(test));
  }

  Expression Membership(Expression sought, size_t at) {
    const bool is_negated = Take("not");
    Expect("in");
    if (sought.kind != Kind::kLiteral) Fail(at, "`in` takes a literal on its left");
    Expression test = Of(Kind::kContains, std::move(sought), NextPlace("`in`"));
    return is_negated ? Of(Kind::kNot, std::move(test)) : test;
  }

  Expression OneComparison() {
    const size_t at = Peek().at;
    const bool starts_empty = TakeEmpty();
    Expression left = starts_empty ? Expression() : Binary(kShiftLevel);
    if (!starts_empty && (Peek().text == "in" || Peek().text == "not")) {
      return Membership(std::move(left), at);
    }
    const BinaryOperator* found = OperatorAt(kComparisonLevel);
    if (found == nullptr) {
      if (starts_empty) Fail(Peek().at, "expected == or !=");
      return left;
    }
    ++next_;
    if (starts_empty) return EmptyTest(found->kind, NextPlace("a test for empty"), at);
    if (TakeEmpty()) return EmptyTest(found->kind, std::move(left), at);
    return Of(found->kind, std::move(left), Binary(kShiftLevel));
  }

  Expression Comparison() {
    Expression comparison = OneComparison();
    if (OperatorAt(kComparisonLevel) != nullptr) {
      Fail(Peek().at, "comparisons do not chain; join them with `and`");
    }
    return comparison;
  }

  void Spell(Expression& place, size_t from) const {
    const Token& last = tokens_[std::min(next_, tokens_.size()) - 1];
    place.spelling = text_.substr(from, last.at + last.text.size() - from);
  }

  Expression Unary() {
    const size_t at = Peek().at;
    if (Take("!")) return Of(Kind::kNot, Nested(kUnaryLevel));
    if (Take("-")) {
      Expression operand = Nested(kUnaryLevel);
      if (operand.kind != Kind::kLiteral || operand.literal.kind != lang::Scalar::Kind::kNumber) {
        return Of(Kind::kNegate, std::move(operand));
      }
      operand.literal.number = operand.literal.number.Negated();
      return operand;
    }
    if (!Take("*")) return Postfix();
    NeedCpp(at);
    if (next_ > 2 && next_ < tokens_.size() && tokens_[next_ - 2].text == "*" &&
        tokens_[next_ - 2].at + 1 == at && EndsOperand(tokens_[next_ - 3])) {
      Fail(at - 1, "there is no power operator; to multiply by a pointee, write `* *p`");
    }
    Expression place = RequirePlace(Nested(kUnaryLevel), at, "`*`");
    place.place.steps.push_back({Step::Kind::kPointee});
    Spell(place, at);
    return place;
  }

  static bool IsKeyword(std::string_view word) {
    return word == "and" || word == "or" || word == "not";
  }

  static bool EndsOperand(const Token& token) {
    return token.kind == Token::Kind::kMark ? token.text == ")" || token.text == "]"
                                            : !IsKeyword(token.text);
  }

  Expression Method(Expression place, const Token& name) {
    if (name.text != "size" && name.text != "empty") {
      Fail(name.at, "nothing is called but len(), size() and empty(), since no code can be run");
    }
    Expect(")");
    return Of(name.text == "size" ? Kind::kLength : Kind::kIsEmpty, std::move(place));
  }

  Expression Postfix() {
    const size_t start = Peek().at;
    Expression value = Atom();
    for (size_t at = Peek().at;; at = Peek().at) {
      if (Take("[")) {
        NeedCpp(at);
        value = RequirePlace(std::move(value), at, "`[`");
        value.operands.push_back(Nested(kOrLevel));
        value.place.steps.push_back({Step::Kind::kExpression});
        Expect("]");
      } else if (Take(".") || Take("->")) {
        value = RequirePlace(std::move(value), at, "member access");
        const Token& name = Peek();
        if (name.kind != Token::Kind::kWord) Fail(name.at, "expected a member's name");
        ++next_;
        if (Take("(")) return Method(std::move(value), name);
        value.place.steps.push_back({Step::Kind::kField, std::string(name.text)});
      } else {
        return value;
      }
      Spell(value, start);
    }
  }

  Expression Atom() {
    const Token& token = Peek();
    if (Take("(")) {
      Expression inner = Nested(kOrLevel);
      Expect(")");
      return inner;
    }
    if (token.kind == Token::Kind::kLiteral) {
      ++next_;
      const bool is_character = is_cpp_ && token.text.starts_with('\'');
      return {.literal = token.literal,
              .character = is_character ? text::SoleCharacter(token.literal.text) : std::nullopt};
    }
    if (token.kind != Token::Kind::kWord || IsKeyword(token.text)) {
      Fail(token.at, "expected a value");
      return {};
    }
    ++next_;
    if (!Take("(")) {
      const std::string name(token.text);
      return {.kind = Kind::kPlace, .place = {name}, .spelling = name};
    }
    if (token.text != "len") {
      Fail(token.at, "nothing is called but len(), since no code can be run");
    }
    Expression length = Of(Kind::kLength, NextPlace("len()"));
    Expect(")");
    return length;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  bool is_cpp_;
  size_t next_ = 0;
  int nesting_ = 0;
  absl::Status status_;
};

void CollectPlaces(const Expression& expression, std::vector<const Expression*>& places) {
  if (expression.kind == Kind::kPlace &&
      std::ranges::count(places, expression.spelling, &Expression::spelling) == 0) {
    places.push_back(&expression);
  }
  for (const Expression& operand : expression.operands) CollectPlaces(operand, places);
}

}  // namespace

absl::StatusOr<Predicate> Predicate::Parse(const std::string& text, Grammar grammar) {
  if (text.size() > kLongestPredicate) {
    return FaultAt(text, kLongestPredicate,
                   absl::StrCat("it is too long or nests too deep: the limits are ",
                                kLongestPredicate, " bytes and ", kDeepestNesting, " levels"));
  }
  SENSORIUM_ASSIGN(auto tokens,
                   Tokenise(text, grammar == Grammar::kCpp ? text::HexEscape::kByte
                                                           : text::HexEscape::kCharacter));
  return Parser(text, std::move(tokens), grammar).Parse();
}

std::vector<const Expression*> Predicate::Places() const {
  std::vector<const Expression*> places;
  CollectPlaces(root, places);
  return places;
}

std::vector<std::string> Predicate::Names() const {
  return Mapped(Places(), [](const Expression* place) { return place->place.root; });
}

}  // namespace sensorium::query
