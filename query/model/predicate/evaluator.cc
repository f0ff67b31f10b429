// Evaluates a predicate at one site by walking its tree. There are four outcomes, since a value
// that was not captured must never pass for false: the first operand that is missing, clipped or
// withheld ends the evaluation, unless a short circuit has passed it over. The awkward case is a
// pointer, which is captured as what it points at. It stands for that, except in the operations
// that C has for pointers themselves.

#include "query/model/predicate/evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/unescape.h"
#include "query/base/utf8.h"
#include "query/model/state/frame_state.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::query {
namespace {

using lang::Number;
using lang::Scalar;
using trace::Value;
using Kind = Expression::Kind;
using Operator = Number::Operator;
using Outcome = Evaluation::Outcome;
using Step = Place::Step;

constexpr int64_t kWidestShift = 4096;

struct Operand {
  bool IsNumeric() const {
    return has_scalar &&
           (scalar.kind == Scalar::Kind::kNumber || scalar.kind == Scalar::Kind::kBool);
  }
  bool IsText() const { return has_scalar && scalar.kind == Scalar::Kind::kText; }
  bool IsNull() const { return has_scalar && scalar.kind == Scalar::Kind::kNull && !is_held; }

  Scalar scalar = {};
  bool has_scalar = true;  // False for an object or a container.
  bool is_held = false;    // It is a pointer that is not null, whatever it points at.
  // What a text is beside a number: the literal 'a', or `*p` for a character pointer.
  std::optional<int64_t> character = {};
  const Expression* place = nullptr;
  const Value* capture = nullptr;
  std::optional<trace::Pointer> pointer = {};  // Beside another pointer, it stands for this.
};

using MaybeOperand = std::optional<Operand>;

const char* KindName(const Operand& operand) {
  if (operand.IsNumeric()) return "a number";
  return operand.IsText() ? "text" : "no value";
}

bool IsHighByte(const Operand& operand) { return operand.character.value_or(0) < 0; }

// For C's integers, whose quotient is cut towards zero.
Operator Truncating(Operator operation) {
  if (operation == Operator::kRealQuotient) return Operator::kTruncatedQuotient;
  return operation == Operator::kFlooredRemainder ? Operator::kTruncatedRemainder : operation;
}

bool Satisfies(Kind ordering, std::partial_ordering order) {
  if (ordering == Kind::kLess) return order < 0;
  if (ordering == Kind::kLessOrEqual) return order <= 0;
  return ordering == Kind::kGreater ? order > 0 : order >= 0;
}

// A scoped enumerator's label has its type in it, and a name must have that too.
bool Means(const std::string& name, const std::string& type, const std::string& label) {
  if (label.find("::") != std::string::npos) {
    return name.find("::") != std::string::npos && IsNameOf(name, label);
  }
  const size_t split = type.rfind("::");
  const std::string scope = split == std::string::npos ? "" : type.substr(0, split + 2);
  return IsNameOf(name, type + "::" + label) || IsNameOf(name, scope + label);
}

}  // namespace

// One evaluation. A function that gives nothing has left the reason in the result.
class Evaluator::Interpreter {
 public:
  Interpreter(const Evaluator& evaluator, Lookup lookup) : evaluator_(evaluator), lookup_(lookup) {}

  Evaluation Run(const Expression& predicate) {
    root_ = &predicate;
    const std::optional<bool> truth = Truth(Compute(predicate));
    if (truth) result_.outcome = *truth ? Outcome::kTrue : Outcome::kFalse;
    return std::move(result_);
  }

  Evaluation RunForValue(const Expression& expression) {
    const MaybeOperand operand = Compute(expression);
    if (operand && IsComparable(*operand)) result_.value = operand->scalar;
    return std::move(result_);
  }

  std::optional<Step> IndexStep(const Expression& index) {
    MaybeOperand key = Compute(index);
    if (!key || !IsComparable(*key)) return std::nullopt;
    if (key->character) return Step{Step::Kind::kIndex, std::to_string(*key->character)};
    if (key->IsText()) return Step{Step::Kind::kKey, std::move(key->scalar.text)};
    if (key->IsNumeric()) return Step{Step::Kind::kIndex, key->scalar.number.Text()};
    return Fail("an index must be a number or text");
  }

  std::optional<Reached> Reach(const Expression& place) {
    if (place.operands.empty()) return lookup_(place.place.root, place.place.steps);
    std::vector<Step> steps = place.place.steps;
    auto index = place.operands.begin();
    for (Step& step : steps) {
      if (step.kind != Step::Kind::kExpression) continue;
      std::optional<Step> worked_out = IndexStep(*index++);
      if (!worked_out) return std::nullopt;
      step = *std::move(worked_out);
    }
    return lookup_(place.place.root, steps);
  }

 private:
  std::nullopt_t Fail(std::string error) {
    result_.outcome = Outcome::kError;
    result_.error = std::move(error);
    return std::nullopt;
  }

  std::nullopt_t Lack(const Expression* place, Absence absence) {
    if (absence == Absence::kNullPointer) return Fail(place->spelling + " goes through a null");
    if (absence == Absence::kOutOfRange) return Fail(place->spelling + " is out of range");
    result_.outcome = Outcome::kNotCaptured;
    result_.missing = place;
    result_.absence = absence;
    return std::nullopt;
  }

  static MaybeOperand OfBool(std::optional<bool> truth) {
    return truth ? MaybeOperand(Operand{Scalar::Bool(*truth)}) : std::nullopt;
  }

  MaybeOperand Compute(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case Kind::kLiteral:
        return Operand{.scalar = expression.literal, .character = expression.character};
      case Kind::kPlace:
        return Read(expression);
      case Kind::kLength:
      case Kind::kIsEmpty:
        return Measure(operands[0], expression.kind == Kind::kIsEmpty);
      case Kind::kContains:
        return OfBool(Contains(operands[1], operands[0]));
      case Kind::kNot: {
        const std::optional<bool> truth = Truth(Compute(operands[0]));
        return truth ? OfBool(!*truth) : std::nullopt;
      }
      case Kind::kNegate: {
        const std::optional<Number> number = AsNumber(Compute(operands[0]));
        return number ? MaybeOperand(Operand{Scalar::Of(number->Negated())}) : std::nullopt;
      }
      case Kind::kAnd:
      case Kind::kOr:
        return ShortCircuit(expression);
      default:
        return Combine(expression);
    }
  }

  MaybeOperand ReadEnumerator(const Expression& place) {
    const std::vector<Number>& numbers = evaluator_.enumerators_.at(place.place.root);
    if (numbers.size() > 1) return Lack(&place, Absence::kSeveralEnumerators);
    return Operand{Scalar::Of(numbers.front())};
  }

  MaybeOperand Read(const Expression& place) {
    const std::optional<Reached> reached = Reach(place);
    if (!reached) return std::nullopt;
    if (reached->value == nullptr)
      return evaluator_.IsEnumerator(place) ? ReadEnumerator(place)
                                            : Lack(&place, reached->absence);
    const Value& value = *reached->value;
    if (value.withheld) return Lack(&place, Absence::kWithheld);
    Operand operand = {.place = &place, .capture = &value};
    if (!reached->is_pointee && !reached->character) operand.pointer = PointerOf(value);
    if (value.kind == Value::Kind::kUnread && !operand.pointer)
      return Lack(&place, WhyUnread(value));
    if (reached->character) {
      if (is_cpp_ && absl::StrContains(value.text, trace::kRedactedMarker))
        return Lack(&place, Absence::kWithheld);
      operand.scalar = Scalar::Text(std::string(1, *reached->character));
      operand.character = text::SoleCharacter(operand.scalar.text);
      return operand;
    }
    std::optional<Scalar> scalar = dialect_.Read(value);
    operand.has_scalar = scalar.has_value();
    if (scalar) operand.scalar = *std::move(scalar);
    // From a withheld stretch on, text is as good as cut off.
    if (IsPartlyWithheld(operand)) operand.scalar.clipped = true;
    // A field has an identity when it is a pointer, but for an object that has a destructor.
    const bool is_pointer =
        value.held ||
        (is_cpp_ && value.kind == Value::Kind::kObject && value.oid &&
         (value.name == "this" || !place.place.steps.empty() || IsMember(place, value)));
    operand.is_held = (is_pointer && !reached->is_pointee) || operand.pointer;
    if (reached->is_pointee && value.kind == Value::Kind::kText &&
        !value.text.starts_with(trace::kRedactedMarker)) {
      operand.character = static_cast<signed char>(operand.scalar.text.c_str()[0]);
    }
    return operand;
  }

  bool IsPartlyWithheld(const Operand& operand) const {
    return is_cpp_ && operand.IsText() &&
           absl::StrContains(operand.scalar.text, trace::kRedactedMarker);
  }

  std::optional<trace::Pointer> PointerOf(const Value& value) const {
    if (value.pointer || !is_cpp_ || value.kind != Value::Kind::kFormatted) return value.pointer;
    const std::optional<Scalar> address = dialect_.Read(value);
    const auto number = address && address->kind == Scalar::Kind::kNumber
                            ? address->number.AsInt64()
                            : std::nullopt;
    return number ? std::optional(trace::Pointer{*number, 0}) : std::nullopt;
  }

  bool IsMember(const Expression& place, const Value& value) {
    const Step field = {Step::Kind::kField, place.place.root};
    return lookup_("this", {&field, 1}).value == &value;
  }

  Absence WhyIncomparable(const Operand& operand) const {
    if (operand.capture == nullptr) return Absence::kPointer;
    if (IsPartlyWithheld(operand)) return Absence::kWithheld;
    if (operand.has_scalar) return Absence::kTruncated;
    if (!operand.capture->IsAggregate()) return WhyUnread(*operand.capture);
    return operand.capture->kind == Value::Kind::kObject ? Absence::kObject : Absence::kContainer;
  }

  bool IsComparable(const Operand& operand) {
    if (operand.has_scalar && !operand.scalar.clipped) return true;
    Lack(operand.place, WhyIncomparable(operand));
    return false;
  }

  std::optional<bool> Truth(const MaybeOperand& operand) {
    if (!operand) return std::nullopt;
    if (operand->is_held) return true;
    if (operand->character) return *operand->character != 0;
    if (is_cpp_ && operand->IsText() && operand->scalar.clipped) return true;
    if (!IsComparable(*operand)) return std::nullopt;
    if (is_cpp_ && operand->scalar.spells_no_literal) return Lack(operand->place, Absence::kObject);
    return operand->IsText() ? !operand->scalar.text.empty() : !operand->scalar.number.IsZero();
  }

  MaybeOperand ShortCircuit(const Expression& expression) {
    MaybeOperand last = Compute(expression.operands[0]);
    const std::optional<bool> first = Truth(last);
    if (!first) return std::nullopt;
    if (*first == (expression.kind == Kind::kAnd)) last = Compute(expression.operands[1]);
    return expression.gives_bool ? OfBool(Truth(last)) : last;
  }

  std::optional<int64_t> LengthOf(const Operand& operand) {
    const Value* capture = operand.capture;
    if (is_cpp_ && operand.IsNull()) return Lack(operand.place, Absence::kNullPointer);
    if (capture != nullptr && capture->length && (is_cpp_ || !operand.has_scalar)) {
      return capture->length;
    }
    if (operand.scalar.clipped || (capture != nullptr && capture->kind == Value::Kind::kUnread))
      return Lack(operand.place, WhyIncomparable(operand));
    if (!operand.IsText() || operand.scalar.spells_no_literal) {
      return Lack(operand.place, Absence::kNoLength);
    }
    const std::string& text = operand.scalar.text;
    return static_cast<int64_t>(is_cpp_ ? text.size() : CountCharacters(text));
  }

  MaybeOperand Measure(const Expression& place, bool only_emptiness) {
    MaybeOperand operand = Read(place);
    if (!operand) return std::nullopt;
    operand->place = &place;
    if (only_emptiness && is_cpp_ && operand->scalar.clipped && !operand->capture->guessed)
      return OfBool(false);
    const std::optional<int64_t> length = LengthOf(*operand);
    if (!length) return std::nullopt;
    return only_emptiness ? OfBool(*length == 0) : Operand{Scalar::Of(Number::Integer(*length))};
  }

  std::optional<bool> Contains(const Expression& place, const Expression& literal) {
    const MaybeOperand whole = Read(place);
    if (!whole) return std::nullopt;
    Operand sought = {.scalar = literal.literal, .character = literal.character};
    if (whole->capture->kind != Value::Kind::kSequence &&
        whole->capture->kind != Value::Kind::kMap) {
      if (!IsComparable(*whole)) return std::nullopt;
      if (whole->IsText() && sought.IsText()) {
        return whole->scalar.text.find(sought.scalar.text) != std::string::npos;
      }
      return Fail(absl::StrCat("cannot look for ", KindName(sought), " in ", KindName(*whole)));
    }
    const Value& container = *whole->capture;
    const int64_t stride = container.kind == Value::Kind::kMap ? 2 : 1;
    bool is_decided = container.length == std::ssize(container.parts) / stride;
    for (size_t i = 0; i < container.parts.size(); i += stride) {
      std::optional<Scalar> element = dialect_.Read(container.parts[i]);
      is_decided &= element && !element->clipped && !IsPartlyWithheld({*element});
      if (element && !element->clipped && Equal(sought, {*std::move(element)}) == true) return true;
    }
    return is_decided ? std::optional(false) : Lack(&place, Absence::kSampleUndecided);
  }

  static bool StandsForCharacter(const Operand& operand, const Operand& other) {
    return operand.character && (other.IsNumeric() || other.character);
  }

  // A capture of text does not say whether its bytes are signed.
  static bool IsSameByte(const Operand& byte, const Operand& other) {
    const std::optional<int64_t> code =
        other.character ? other.character : other.scalar.number.AsInt64();
    return code == byte.character || code == byte.character.value_or(0) + 256;
  }

  std::optional<bool> EqualToNull(const Operand& operand) {
    // Only a pointer can be compared with null, so a C++ object is one that is not.
    if (!is_cpp_ && !IsComparable(operand)) return std::nullopt;
    return operand.IsNull();
  }

  std::optional<bool> Equal(const Operand& left, const Operand& right) {
    if (left.IsNull() || right.IsNull()) return EqualToNull(left.IsNull() ? right : left);
    if (!left.has_scalar && !right.has_scalar && left.is_held && right.is_held &&
        left.capture != nullptr && right.capture != nullptr && left.capture->oid &&
        right.capture->oid) {
      // A base and its derived object, or a struct and its first field, may share an address.
      if (left.capture->oid != right.capture->oid && left.capture->type != right.capture->type)
        return Lack(left.place, Absence::kPointer);
      return left.capture->oid == right.capture->oid;
    }
    if (left.character && StandsForCharacter(left, right) &&
        (right.character || IsComparable(right))) {
      if (IsHighByte(left)) return IsSameByte(left, right);
      return Number::Integer(*left.character) ==
             (right.character ? Number::Integer(*right.character) : right.scalar.number);
    }
    if (StandsForCharacter(right, left)) return Equal(right, left);
    if (!IsComparable(left) || !IsComparable(right)) return std::nullopt;
    if (left.IsNumeric() && right.IsNumeric()) return left.scalar.number == right.scalar.number;
    return left.scalar.kind == right.scalar.kind && left.scalar.text == right.scalar.text;
  }

  std::optional<Number> AsNumber(const MaybeOperand& operand, bool sign_matters = true) {
    if (!operand) return std::nullopt;
    if (IsHighByte(*operand) && operand->place != nullptr && sign_matters) {
      return Lack(operand->place, Absence::kSignUnknown);
    }
    if (operand->character) return Number::Integer(*operand->character);
    if (!IsComparable(*operand)) return std::nullopt;
    if (operand->IsNumeric()) return operand->scalar.number;
    return Fail(absl::StrCat("expected a number, but ",
                             operand->place != nullptr ? operand->place->spelling : "an operand",
                             operand->IsText() ? " is " : " has ", KindName(*operand)));
  }

  // Whether two operands combine as texts, rather than as numbers.
  static bool AreTexts(const Operand& left, const Operand& right) {
    return left.IsText() && right.IsText() && !(left.character && right.character);
  }

  std::optional<bool> Order(const Expression& ordering, const Operand& left, const Operand& right) {
    if (AreTexts(left, right))
      return Satisfies(ordering.kind, left.scalar.text <=> right.scalar.text);
    const std::optional<Number> low = AsNumber(left);
    const std::optional<Number> high = low ? AsNumber(right) : std::nullopt;
    if (!low || !high) return std::nullopt;
    if (&ordering == root_) {
      const Number margin = *low == *high ? Number() : low->Apply(Operator::kSubtract, *high);
      if (!std::isnan(margin.AsDouble()))
        result_.margin = margin < Number() ? margin.Negated() : margin;
    }
    return Satisfies(ordering.kind, *low <=> *high);
  }

  MaybeOperand Calculate(Operator operation, const Operand& left, const Operand& right) {
    if (operation == Operator::kAdd && AreTexts(left, right)) {
      return Operand{Scalar::Text(left.scalar.text + right.scalar.text)};
    }
    const auto masks_a_byte = [&](const Operand& mask) {
      const std::optional<int64_t> bits = mask.scalar.number.AsInt64();
      return operation == Operator::kAnd && mask.IsNumeric() && bits >= 0 && bits <= UINT8_MAX;
    };
    const std::optional<Number> first = AsNumber(left, !masks_a_byte(right));
    const std::optional<Number> second =
        first ? AsNumber(right, !masks_a_byte(left)) : std::nullopt;
    if (!first || !second) return std::nullopt;
    const bool are_integers = first->is_integer() && second->is_integer();
    const bool divides =
        operation == Operator::kRealQuotient || operation == Operator::kFlooredRemainder;
    const bool shifts = operation == Operator::kShiftLeft || operation == Operator::kShiftRight;
    const bool takes_bits = shifts || operation == Operator::kAnd || operation == Operator::kOr ||
                            operation == Operator::kXor;
    if (divides && second->IsZero()) return Fail("division by zero");
    if (takes_bits && !are_integers) return Fail("bit operators take integers");
    if (shifts && !(second->AsInt64() >= 0 && second->AsInt64() <= kWidestShift)) {
      return Fail("cannot shift by " + second->Text());
    }
    if (is_cpp_ && are_integers) operation = Truncating(operation);
    return Operand{Scalar::Of(first->Apply(operation, *second))};
  }

  // Whether the operation is one that C has for a pointer. In any other, as in `out > 3` or
  // `name == "x"`, a pointer stands for what it points at.
  bool IsAboutPointers(const Expression& operation, const Operand& left,
                       const Operand& right) const {
    if (!is_cpp_) return false;
    if (left.pointer && right.pointer) return true;
    if (operation.arithmetic == Operator::kAdd) return left.pointer || right.pointer;
    if (operation.arithmetic == Operator::kSubtract) return left.pointer.has_value();
    const auto meets = [&](const Operand& pointer, const Operand& other) {
      if (IsZeroLiteral(other)) {
        const bool is_null =
            pointer.IsNull() && pointer.capture != nullptr && pointer.capture->text.empty();
        return (pointer.pointer || is_null ||
                (pointer.is_held && pointer.capture != nullptr && pointer.capture->oid)) &&
               operation.IsEquality();
      }
      // An array of characters, whose address was not recorded, is captured as a string is.
      return pointer.pointer && other.capture != nullptr && other.IsText();
    };
    return meets(left, right) || meets(right, left);
  }

  static bool IsZeroLiteral(const Operand& operand) {
    return operand.place == nullptr && operand.has_scalar && !operand.character &&
           operand.scalar.kind == Scalar::Kind::kNumber && operand.scalar.number.is_integer() &&
           operand.scalar.number.IsZero();
  }

  MaybeOperand CombinePointers(const Expression& operation, const Operand& left,
                               const Operand& right) {
    const Kind kind = operation.kind;
    const bool adds = operation.arithmetic == Operator::kAdd;
    const bool subtracts = operation.arithmetic == Operator::kSubtract;
    if (operation.IsEquality() && (IsZeroLiteral(left) || IsZeroLiteral(right)))
      return OfBool((left.IsNull() || right.IsNull()) == (kind == Kind::kEqual));
    const Operand& base = left.pointer ? left : right;
    const Operand& other = left.pointer ? right : left;
    const auto [address, step] = base.pointer.value_or(trace::Pointer());
    if (other.pointer) {
      const auto distance = static_cast<int64_t>(static_cast<uint64_t>(address) -
                                                 static_cast<uint64_t>(other.pointer->address));
      if (operation.IsEquality()) return OfBool((distance == 0) == (kind == Kind::kEqual));
      if (operation.IsOrdering()) return OfBool(Satisfies(kind, distance <=> 0));
      if (subtracts && step > 0 && step == other.pointer->step)
        return Operand{Scalar::Of(Number::Integer(distance / step))};
    }
    int64_t moved = 0;
    const auto count =
        other.IsNumeric() && !other.pointer ? other.scalar.number.AsInt64() : std::nullopt;
    if (!(adds || subtracts) || !count || step <= 0 ||
        __builtin_mul_overflow(*count, adds ? step : -step, &moved) ||
        __builtin_add_overflow(address, moved, &moved) || moved <= 0) {
      return Lack(base.place, Absence::kPointer);
    }
    return Operand{
        .has_scalar = false, .is_held = true, .place = base.place, .pointer = {{moved, step}}};
  }

  MaybeOperand Combine(const Expression& expression) {
    const MaybeOperand left = Compute(expression.operands[0]);
    const MaybeOperand right = left ? Compute(expression.operands[1]) : std::nullopt;
    if (!left || !right) return std::nullopt;
    if (IsAboutPointers(expression, *left, *right))
      return CombinePointers(expression, *left, *right);
    if (expression.IsEquality()) {
      const std::optional<bool> equal = Equal(*left, *right);
      return equal ? OfBool(*equal == (expression.kind == Kind::kEqual)) : std::nullopt;
    }
    // What was not captured comes before any error that the other operand would cause.
    for (const auto& [operand, other] : {std::pair(&*left, &*right), std::pair(&*right, &*left)}) {
      if (!StandsForCharacter(*operand, *other) && !IsComparable(*operand)) return std::nullopt;
    }
    return expression.arithmetic ? Calculate(*expression.arithmetic, *left, *right)
                                 : OfBool(Order(expression, *left, *right));
  }

  const Evaluator& evaluator_;
  const lang::Dialect& dialect_ = evaluator_.dialect_;
  const bool is_cpp_ = dialect_.HasPlaces();
  Lookup lookup_;
  const Expression* root_ = nullptr;
  Evaluation result_;
};

Evaluator::Evaluator(Recording& recording, const std::vector<std::string>& names)
    : dialect_(lang::DialectOf(recording.language())) {
  if (names.empty()) return;
  for (const auto& [type, enumerators] : recording.details().enumerators) {
    for (const auto& [label, digits] : enumerators) {
      const std::optional<lang::Number> value = lang::Number::ParseInteger(digits.text);
      for (const std::string& name : names) {
        if (value && Means(name, type, label) &&
            std::ranges::count(enumerators_[name], *value) == 0)
          enumerators_[name].push_back(*value);
      }
    }
  }
}

Evaluation Evaluator::Evaluate(const Expression& predicate, Lookup lookup) const {
  return Interpreter(*this, lookup).Run(predicate);
}

Evaluation Evaluator::Calculate(const Expression& expression, Lookup lookup) const {
  return Interpreter(*this, lookup).RunForValue(expression);
}

Reached Evaluator::Reach(const Expression& place, Lookup lookup) const {
  if (const auto reached = Interpreter(*this, lookup).Reach(place)) return *reached;
  const Reached whole = lookup(place.place.root, {});
  return whole.value == nullptr ? whole : Reached{.absence = Absence::kNotRead};
}

std::optional<Step> Evaluator::IndexStep(const Expression& index, Lookup lookup) const {
  return Interpreter(*this, lookup).IndexStep(index);
}

}  // namespace sensorium::query
