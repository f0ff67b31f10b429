#include "query/model/language/dialect.h"

#include "query/base/unescape.h"
#include "query/trace/qualname.h"

namespace sensorium::lang {
namespace {

using trace::Value;

class PythonDialect final : public Dialect {
 public:
  Role RoleOf(std::string_view qualname) const override {
    const std::string_view name = qualname.substr(qualname.rfind('.') + 1);
    if (name == "__new__") return Role::kAllocator;
    return name == "__init__" ? Role::kConstructor : Role::kNone;
  }
};

class CppDialect final : public Dialect {
 public:
  bool HasPlaces() const override { return true; }
  Identity identity() const override { return Identity::kLifetime; }

  // What a row shows can be asked for: an enumerator, a character, `nullopt`, an address.
  bool Sights(const Scalar& literal, const Value& capture) const override {
    if (Dialect::Sights(literal, capture)) return true;
    if (literal.text.empty() || capture.withheld || capture.clipped) return false;
    if (capture.kind == Value::Kind::kNone || capture.kind == Value::Kind::kFormatted) {
      return capture.text == literal.text;
    }
    if (capture.kind != Value::Kind::kNumber || literal.kind != Scalar::Kind::kText) return false;
    if (!capture.is_character) {
      return !capture.type.empty() &&
             (capture.label == literal.text || capture.label.ends_with("::" + literal.text));
    }
    const std::optional<int64_t> code = text::SoleCharacter(literal.text);
    return code && capture.text == std::to_string(*code);
  }

  Role RoleOf(std::string_view qualname) const override {
    const std::string family = trace::WithoutTemplateArguments(qualname);
    const size_t split = family.rfind("::");
    if (split == std::string::npos) return Role::kNone;
    const std::string owner = family.substr(0, split);
    const std::string name = family.substr(split + 2);
    if (name.starts_with('~')) return Role::kDestructor;
    if (name == "operator=") return Role::kAssignment;
    return owner == name || owner.ends_with("::" + name) ? Role::kConstructor : Role::kNone;
  }

 protected:
  std::optional<Scalar> ReadFormatted(std::string_view text) const override {
    const auto address =
        text.starts_with("0x") ? Number::ParseInteger(text.substr(2), 16) : std::nullopt;
    return address ? std::optional(Scalar::Of(*address)) : std::nullopt;
  }
};

Scalar TextOf(const Value& capture) {
  Scalar scalar = Scalar::Text(
      capture.escaped ? text::Unescaped(capture.text, text::HexEscape::kByte).value_or(capture.text)
                      : capture.text);
  scalar.clipped = capture.clipped;
  scalar.spells_no_literal = capture.kind == Value::Kind::kFormatted;
  return scalar;
}

}  // namespace

std::optional<Scalar> Dialect::Read(const Value& capture) const {
  if (capture.withheld) return std::nullopt;
  switch (capture.kind) {
    case Value::Kind::kNone:
      return Scalar();
    case Value::Kind::kBool:
      return Scalar::Bool(capture.truth);
    case Value::Kind::kNumber: {
      std::optional<Number> number = Number::Parse(capture.text);
      return number ? std::optional(Scalar::Of(*std::move(number))) : std::nullopt;
    }
    case Value::Kind::kFormatted:
      if (auto literal = capture.clipped ? std::nullopt : ReadFormatted(capture.text)) {
        return literal;
      }
      return TextOf(capture);
    case Value::Kind::kText:
      return TextOf(capture);
    default:
      return std::nullopt;
  }
}

// A capture is read back rather than the literal spelled out, so `flow` and `watch` cannot differ.
bool Dialect::Sights(const Scalar& literal, const Value& capture) const {
  if (capture.kind == Value::Kind::kObject) {
    return literal.kind == Scalar::Kind::kText && !capture.withheld && !capture.text_clipped &&
           !capture.text.empty() && capture.text == literal.text;
  }
  const std::optional<Scalar> read = Read(capture);
  if (!read || read->kind != literal.kind || read->clipped || read->spells_no_literal) return false;
  if (read->kind == Scalar::Kind::kText ? read->text != literal.text
                                        : read->number != literal.number) {
    return false;
  }
  return capture.kind != Value::Kind::kFormatted || IsSpelledAlike(literal, *read);
}

const Dialect& DialectOf(const Language& language) {
  static const CppDialect kCpp;
  static const PythonDialect kPython;
  static const Dialect kPlain;
  if (language.name() == "cpp") return kCpp;
  if (language.name() == "python") return kPython;
  if (language.name() == "rust") return RustDebugDialect();
  return language.name() == "typescript" ? NodeInspectDialect() : kPlain;
}

}  // namespace sensorium::lang
