#include "query/model/predicate/expression.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/model/predicate/tokens.h"

namespace sensorium::query {
namespace {

using Kind = Expression::Kind;
using Step = Place::Step;

constexpr int kDeepestNesting = 50;
// A chain such as `a + b + c` is as deep as it is long, so this bounds the evaluator's recursion.
constexpr size_t kLongestPredicate = 4096;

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
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"or", kOrLevel, Kind::kOr},
    {"||", kOrLevel, Kind::kOr},
    {"and", kAndLevel, Kind::kAnd},
    {"&&", kAndLevel, Kind::kAnd},
    {"|", kBitOrLevel, Kind::kBitOr},
    {"^", kBitXorLevel, Kind::kBitXor},
    {"&", kBitAndLevel, Kind::kBitAnd},
    {"==", kComparisonLevel, Kind::kEqual},
    {"!=", kComparisonLevel, Kind::kUnequal},
    {"<", kComparisonLevel, Kind::kLess},
    {"<=", kComparisonLevel, Kind::kLessOrEqual},
    {">", kComparisonLevel, Kind::kGreater},
    {">=", kComparisonLevel, Kind::kGreaterOrEqual},
    {"<<", kShiftLevel, Kind::kShiftLeft},
    {">>", kShiftLevel, Kind::kShiftRight},
    {"+", kSumLevel, Kind::kAdd},
    {"-", kSumLevel, Kind::kSubtract},
    {"*", kProductLevel, Kind::kMultiply},
    {"/", kProductLevel, Kind::kDivide},
    {"%", kProductLevel, Kind::kRemainder},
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

// After its first fault it stands at the end, so that every rule gives up.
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
    if (next_ > 1 && next_ < tokens_.size() && tokens_[next_ - 2].text == "*" &&
        tokens_[next_ - 2].at + 1 == at && next_ > 2 && EndsOperand(tokens_[next_ - 3])) {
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

}  // namespace sensorium::query
