#include <algorithm>

#include "absl/strings/ascii.h"
#include "query/base/escape.h"
#include "query/base/unescape.h"
#include "query/commands/flow/sightings.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using lang::Number;
using lang::Scalar;

// A C++ number or null keeps its spelling, since an address and `nullopt` go by theirs.
Scalar ParseLiteral(const std::string& typed, bool is_cpp) {
  if (typed.size() >= 2 && typed.front() == typed.back() &&
      (typed.front() == '"' || typed.front() == '\'')) {
    const auto quoted = is_cpp ? text::TakeQuoted(typed, text::HexEscape::kByte) : std::nullopt;
    return Scalar::Text(quoted && quoted->length == typed.size()
                            ? quoted->text
                            : typed.substr(1, typed.size() - 2));
  }
  if (typed == "None" || typed == "null" || (is_cpp && typed == "nullptr")) return {};
  if (typed == "True" || typed == "true") return Scalar::Bool(true);
  if (typed == "False" || typed == "false") return Scalar::Bool(false);
  if (is_cpp && typed.starts_with("0x")) {
    if (const std::optional<Number> number = Number::ParseInteger(typed.substr(2), 16)) {
      return {Scalar::Kind::kNumber, *number, typed};
    }
  }
  const bool has_digit = std::ranges::any_of(typed, absl::ascii_isdigit);
  const std::optional<Number> number = has_digit ? Number::Parse(typed) : std::nullopt;
  return number ? Scalar::Of(*number) : Scalar::Text(typed);
}

// The longest stretch that JSON spells as it stands.
std::string PlainPart(std::string_view text) {
  const auto is_plain = [](char c) { return absl::ascii_isprint(c) && c != '"' && c != '\\'; };
  std::string_view longest;
  for (const auto* start = text.begin(); start != text.end();) {
    const auto* end = std::find_if_not(start, text.end(), is_plain);
    if (end - start > std::ssize(longest)) longest = {start, end};
    start = std::find_if(end, text.end(), is_plain);
  }
  return std::string(longest);
}

class ValueMatcher final : public SightingMatcher {
 public:
  ValueMatcher(const lang::Dialect& dialect, const std::string& typed)
      : dialect_(dialect), literal_(ParseLiteral(typed, dialect.HasPlaces())) {
    switch (literal_.kind) {
      case Scalar::Kind::kNumber:
        number_ = literal_.number.AsDouble();
        needle_ = "\"0x";
        break;
      case Scalar::Kind::kText:
        needle_ = literal_.text.empty() ? "\"\"" : PlainPart(literal_.text);
        if (const auto code = text::SoleCharacter(literal_.text))
          number_ = static_cast<double>(*code);
        break;
      case Scalar::Kind::kBool:
        needle_ = literal_.number.IsZero() ? "\"v\":false" : "\"v\":true";
        break;
      default:
        needle_ = "\"none\"";
    }
  }

  std::string Describe() const override {
    if (literal_.kind == Scalar::Kind::kNumber) return "the number " + literal_.number.Text();
    if (literal_.kind == Scalar::Kind::kBool) return literal_.number.IsZero() ? "false" : "true";
    if (literal_.kind != Scalar::Kind::kText) return "null";
    std::string description = "the text ";
    text::AppendQuoted(literal_.text, '"', false, description);
    return description;
  }

  bool MayConcern(EventScan& /*event*/, std::string_view json) const override {
    return (number_ && trace::MayHoldNumber(json, *number_)) || trace::Mentions(json, needle_);
  }

  bool Is(const trace::Value& capture) const override { return dialect_.Sights(literal_, capture); }
  bool CountsReadings() const override { return true; }
  bool CouldBeIn(const UnseenContents& unseen) const override {
    if (unseen.anything) return true;
    if (literal_.kind == Scalar::Kind::kNumber) return unseen.numbers;
    if (literal_.kind == Scalar::Kind::kBool) return unseen.truths;
    return literal_.kind == Scalar::Kind::kText &&
           (unseen.symbols || (unseen.text && literal_.text.starts_with(unseen.start)));
  }

 private:
  const lang::Dialect& dialect_;
  lang::Scalar literal_;
  // The JSON of any sighting has one or the other.
  std::string needle_;
  std::optional<double> number_;
};

}  // namespace

std::unique_ptr<SightingMatcher> MatchValue(const lang::Dialect& dialect,
                                            const std::string& typed) {
  return std::make_unique<ValueMatcher>(dialect, typed);
}

}  // namespace sensorium::query
