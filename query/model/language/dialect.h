// How each language's captures read as values, for `watch`, `flow` and `why`.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "query/model/language/language.h"
#include "query/model/language/number.h"
#include "query/trace/payload.h"

namespace sensorium::lang {

// A value that can be compared: a literal, or what a capture spells.
struct Scalar {
  enum class Kind : uint8_t { kNull, kUndefined, kBool, kNumber, kText };

  static Scalar Bool(bool truth) { return {Kind::kBool, Number::Integer(truth ? 1 : 0)}; }
  static Scalar Of(Number number) { return {Kind::kNumber, std::move(number)}; }
  static Scalar Text(std::string text) { return {Kind::kText, {}, std::move(text)}; }

  Kind kind = Kind::kNull;
  Number number = {};  // 0 or 1 for a bool.
  std::string text = {};
  bool clipped = false;
  bool spells_no_literal = false;  // A formatter's text, taken as it stands.
  bool is_bigint = false;          // JavaScript's `123n`.
};

class Dialect {
 public:
  enum class Identity : uint8_t {
    kAddress,   // An `oid` may be given to a later object.
    kSerial,    // It never is.
    kLifetime,  // It is not, between a stored constructor and destructor.
  };
  enum class Role : uint8_t { kNone, kAllocator, kConstructor, kDestructor, kAssignment };

  virtual ~Dialect() = default;

  // Nothing for an object, a container, or a value that was withheld or not read.
  std::optional<Scalar> Read(const trace::Value& capture) const;

  // Whether `flow --value` counts the capture as an occurrence of the literal.
  virtual bool Sights(const Scalar& literal, const trace::Value& capture) const;

  // Predicates have C++'s operators and arithmetic, and LINE rows name places and statements.
  virtual bool HasPlaces() const { return false; }
  virtual Identity identity() const { return Identity::kAddress; }

  // What a function does to the object that is its first argument or, for an allocator, its result.
  virtual Role RoleOf(std::string_view /*qualname*/) const { return Role::kNone; }

 protected:
  // The literal that a formatter's text spells.
  virtual std::optional<Scalar> ReadFormatted(std::string_view /*text*/) const {
    return std::nullopt;
  }
  // For a literal and a formatter's text of the same kind and value.
  virtual bool IsSpelledAlike(const Scalar& /*literal*/, const Scalar& /*read*/) const {
    return true;
  }
};

const Dialect& DialectOf(const Language& language);

const Dialect& RustDebugDialect();
const Dialect& NodeInspectDialect();

}  // namespace sensorium::lang
