// The dialects whose captures are a formatter's text: Rust's `Debug` and Node's `util.inspect`.

#include <cmath>

#include "absl/strings/ascii.h"
#include "query/base/unescape.h"
#include "query/base/utf8.h"
#include "query/model/language/dialect.h"

namespace sensorium::lang {
namespace {

constexpr size_t kLongestInspectedString = 100;

// `infinity` is the formatter's own word for it; any other word is a name.
std::optional<Scalar> ReadNumberOrBool(std::string_view text, std::string_view infinity) {
  if (text == "true" || text == "false") return Scalar::Bool(text == "true");
  const std::string_view size = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_numeric =
      size == infinity || text == "NaN" || (!size.empty() && absl::ascii_isdigit(size.front()));
  const std::optional<Number> number = is_numeric ? Number::Parse(text) : std::nullopt;
  return number ? std::optional(Scalar::Of(*number)) : std::nullopt;
}

bool HaveOneSign(const Scalar& left, const Scalar& right) {
  return std::signbit(left.number.AsDouble()) == std::signbit(right.number.AsDouble());
}

class RustDebug final : public Dialect {
 protected:
  std::optional<Scalar> ReadFormatted(std::string_view text) const override {
    if (text == "None") return Scalar();
    if (!text.starts_with('"')) return ReadNumberOrBool(text, "inf");
    const auto quoted = text::TakeQuoted(text, text::HexEscape::kCharacter);
    if (!quoted || quoted->length != text.size()) return std::nullopt;
    return Scalar::Text(quoted->text);
  }

  bool IsSpelledAlike(const Scalar& literal, const Scalar& read) const override {
    return literal.number.is_integer() == read.number.is_integer() && HaveOneSign(literal, read);
  }
};

class NodeInspect final : public Dialect {
 public:
  Identity identity() const override { return Identity::kSerial; }

 protected:
  std::optional<Scalar> ReadFormatted(std::string_view text) const override {
    if (text == "null") return Scalar();
    if (text == "undefined") return Scalar{Scalar::Kind::kUndefined};
    if (text == "-0") return Scalar::Of(Number::Real(-0.0));
    if (text.find_first_of("'\"`") == 0) return ReadString(text);
    const auto bigint =
        text.ends_with('n') ? Number::ParseInteger(text.substr(0, text.size() - 1)) : std::nullopt;
    if (bigint) return Scalar{.kind = Scalar::Kind::kNumber, .number = *bigint, .is_bigint = true};
    return ReadNumberOrBool(text, "Infinity");
  }

  bool IsSpelledAlike(const Scalar& literal, const Scalar& read) const override {
    return !read.is_bigint && HaveOneSign(literal, read) &&
           CountCharacters(read.text) <= kLongestInspectedString;
  }

 private:
  static std::optional<Scalar> ReadString(std::string_view text) {
    const auto quoted = text::TakeQuoted(text, text::HexEscape::kCharacter);
    if (!quoted) return std::nullopt;
    const std::string_view tail = text.substr(quoted->length);
    Scalar scalar = Scalar::Text(quoted->text);
    scalar.clipped = tail.starts_with("... ") &&
                     (tail.ends_with(" more characters") || tail.ends_with(" more character"));
    return tail.empty() || scalar.clipped ? std::optional(scalar) : std::nullopt;
  }
};

}  // namespace

const Dialect& RustDebugDialect() {
  static const RustDebug kDialect;
  return kDialect;
}

const Dialect& NodeInspectDialect() {
  static const NodeInspect kDialect;
  return kDialect;
}

}  // namespace sensorium::lang
