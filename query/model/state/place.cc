#include "query/model/state/place.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/unescape.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Step = Place::Step;

constexpr int kDeepestParentheses = 50;
constexpr int64_t kLevelsCaptured = 3;

size_t NameLength(std::string_view text) {
  const auto is_in_name = [](char c) { return text::IsNameByte(c) || c == ':'; };
  return std::ranges::find_if_not(text, is_in_name) - text.begin();
}

Step IndexStep(std::string_view index) {
  int64_t number = 0;
  if (absl::SimpleAtoi({index.data(), index.size()}, &number)) {
    return {Step::Kind::kIndex, std::to_string(number)};
  }
  const auto quoted = index.find_first_of("'\"") == 0
                          ? text::TakeQuoted(index, text::HexEscape::kByte)
                          : std::nullopt;
  if (!quoted || quoted->length != index.size()) {
    return {Step::Kind::kExpression, std::string(index)};
  }
  const auto code = index.front() == '\'' ? text::SoleCharacter(quoted->text) : std::nullopt;
  return code ? Step{Step::Kind::kIndex, std::to_string(*code)}
              : Step{Step::Kind::kKey, quoted->text};
}

class PlaceParser {
 public:
  explicit PlaceParser(std::string_view spelling) : rest_(spelling) {}

  std::optional<Place> Parse() {
    return TakePlace(0) && rest_.empty() ? std::optional(std::move(place_)) : std::nullopt;
  }

 private:
  bool Take(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  bool TakeName(std::string& name) {
    name = rest_.substr(0, NameLength(rest_));
    rest_.remove_prefix(name.size());
    return !name.empty() && !absl::ascii_isdigit(name.front());
  }

  bool TakeIndex() {
    size_t end = 0;
    for (int depth = 0; end < rest_.size() && (depth > 0 || rest_[end] != ']'); ++end) {
      if (rest_[end] == '[' || rest_[end] == ']') depth += rest_[end] == '[' ? 1 : -1;
      if (rest_[end] != '"' && rest_[end] != '\'') continue;
      const auto quoted = text::TakeQuoted(rest_.substr(end), text::HexEscape::kByte);
      if (quoted) end += quoted->length - 1;
    }
    place_.steps.push_back(IndexStep(rest_.substr(0, end)));
    rest_.remove_prefix(end);
    return Take("]");
  }

  bool TakePlace(int depth) {
    size_t stars = 0;
    while (Take("*")) ++stars;
    bool is_good = Take("(") ? depth < kDeepestParentheses && TakePlace(depth + 1) && Take(")")
                             : TakeName(place_.root);
    while (is_good) {
      if (Take(".") || Take("->")) {
        is_good = TakeName(place_.steps.emplace_back().text);
      } else if (Take("[")) {
        is_good = TakeIndex();
      } else {
        break;
      }
    }
    place_.steps.insert(place_.steps.end(), stars, {Step::Kind::kPointee});
    return is_good;
  }

  std::string_view rest_;
  Place place_;
};

Reached Absent(Absence absence) { return {.absence = absence}; }

Reached FieldOf(const Value& object, const std::string& name) {
  if (object.kind != Value::Kind::kObject) return Absent(Absence::kNoSuchField);
  const auto field = std::ranges::find(object.parts, name, &Value::name);
  if (field != object.parts.end()) return {&*field};
  if (object.guessed) return Absent(Absence::kGuessed);
  return Absent(object.has_parts && !object.clipped ? Absence::kNoSuchField
                                                    : Absence::kBeyondCapture);
}

bool IsKey(const Value& key, const Step& step) {
  if (key.withheld || key.clipped) return false;
  if (key.kind == Value::Kind::kText) return step.kind == Step::Kind::kKey && key.text == step.text;
  if (key.kind == Value::Kind::kBool) {
    return step.text == (key.truth ? "true" : "false") || step.text == (key.truth ? "1" : "0");
  }
  return key.kind == Value::Kind::kNumber && step.kind != Step::Kind::kKey &&
         (key.text == step.text || key.label == step.text);
}

Reached EntryOf(const Value& map, const Step& step) {
  bool is_decided = map.length == std::ssize(map.parts) / 2 && step.kind != Step::Kind::kExpression;
  for (size_t i = 0; i + 1 < map.parts.size(); i += 2) {
    const Value& key = map.parts[i];
    if (IsKey(key, step)) return {&map.parts[i + 1]};
    is_decided &= !key.IsAggregate() && !key.withheld && !key.clipped && !key.escaped;
  }
  return Absent(is_decided ? Absence::kOutOfRange : Absence::kBeyondCapture);
}

Reached CharacterOf(const Value& text, int64_t index) {
  const std::string bytes =
      text.escaped ? text::Unescaped(text.text, text::HexEscape::kByte).value_or("") : text.text;
  const bool has_nul = !text.clipped && !text.length;
  if (index < 0 || index >= std::ssize(bytes) + (has_nul ? 1 : 0)) {
    return Absent(Absence::kBeyondCapture);
  }
  return {.value = &text, .character = bytes[index]};
}

Reached ElementOf(const Value& value, int64_t index) {
  if (value.kind == Value::Kind::kText) return CharacterOf(value, index);
  if (value.kind != Value::Kind::kSequence) {
    // A class's own `operator[]` could lead anywhere.
    const bool is_first = index == 0 && (value.kind != Value::Kind::kObject || value.held);
    return is_first ? Reached{.value = &value, .is_pointee = true}
                    : Absent(Absence::kBeyondCapture);
  }
  if (index < 0 || (value.length && index >= *value.length))
    return Absent(value.guessed ? Absence::kGuessed : Absence::kOutOfRange);
  return index < std::ssize(value.parts) ? Reached{&value.parts[index]}
                                         : Absent(Absence::kBeyondCapture);
}

Reached TakeStep(const Reached& from, const Step& step) {
  const Value& value = *from.value;
  if (value.withheld) return Absent(Absence::kWithheld);
  if (value.kind == Value::Kind::kUnread) {
    return Absent(WhyUnread(value));
  }
  if (value.kind == Value::Kind::kNone && (!value.held || from.is_pointee)) {
    return Absent(Absence::kNullPointer);
  }
  if (from.character) return Absent(Absence::kNoSuchField);
  if (step.kind == Step::Kind::kField && IsArray(value)) {
    const Reached first = ElementOf(value, 0);
    return first.value != nullptr ? TakeStep(first, step) : first;
  }
  if (step.kind == Step::Kind::kField) return FieldOf(value, step.text);
  if (step.kind == Step::Kind::kPointee) {
    if (value.kind == Value::Kind::kFormatted) return Absent(Absence::kBeyondCapture);
    return IsArray(value) ? ElementOf(value, 0) : Reached{.value = &value, .is_pointee = true};
  }
  if (value.kind == Value::Kind::kMap) return EntryOf(value, step);
  int64_t index = 0;
  const bool is_number = step.kind == Step::Kind::kIndex && absl::SimpleAtoi(step.text, &index);
  return is_number ? ElementOf(value, index) : Absent(Absence::kBeyondCapture);
}

bool CutBelow(Value& value, int64_t levels) {
  if (value.parts.empty()) return false;
  bool was_cut = levels <= 0;
  if (was_cut) {
    value.parts.clear();
    value.has_parts = false;
  }
  for (Value& part : value.parts) was_cut |= CutBelow(part, levels - 1);
  return was_cut;
}

}  // namespace

std::optional<Place> Place::Parse(std::string_view spelling) {
  return PlaceParser(spelling).Parse();
}

std::string_view Place::RootOf(std::string_view spelling) {
  spelling.remove_prefix(std::min(spelling.find_first_not_of("*("), spelling.size()));
  return spelling.substr(0, NameLength(spelling));
}

Absence WhyUnread(const Value& value) {
  if (value.guessed) return Absence::kGuessed;
  return value.text == "uninitialised" || value.text == "output" ? Absence::kUninitialised
                                                                 : Absence::kNotRead;
}

bool IsArray(const Value& value) {
  return value.kind == Value::Kind::kSequence && value.type.ends_with(']');
}

Value Reached::Copy() const {
  if (!character) return *value;
  Value copy;
  copy.kind = Value::Kind::kNumber;
  copy.text = std::to_string(static_cast<signed char>(*character));
  copy.is_character = true;
  return copy;
}

Reached Follow(const Value& start, Steps steps) {
  Reached reached = {&start};
  for (const Step& step : steps) {
    reached = TakeStep(reached, step);
    if (reached.value == nullptr) break;
  }
  return reached;
}

bool CutToVariablesReach(Value& assigned, Steps steps) {
  const int64_t depth =
      std::ssize(steps) - std::ranges::count(steps, Step::Kind::kPointee, &Step::kind);
  if (steps.empty()) return false;
  // A pointer inside a variable is not followed, unless it is to text.
  if (assigned.held && assigned.oid) return CutBelow(assigned, 0);
  if (!assigned.pointer || assigned.kind == Value::Kind::kText || assigned.withheld)
    return CutBelow(assigned, kLevelsCaptured - depth);
  Value address;
  address.kind = Value::Kind::kFormatted;
  address.text = absl::StrCat("0x", absl::Hex(assigned.pointer->address));
  address.pointer = assigned.pointer;
  assigned = std::move(address);
  return true;
}

}  // namespace sensorium::query
