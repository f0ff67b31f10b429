#include "query/model/value_equality.h"

#include <algorithm>
#include <tuple>

namespace sensorium::query {

// NOLINTNEXTLINE(misc-no-recursion): the decoder bounds the depth.
bool IsSameValue(const trace::Value& a, const trace::Value& b) {
  using trace::Value;
  const auto common = [](const Value& value) {
    const trace::Interior inside = value.inside.value_or(trace::Interior());
    return std::tuple(std::tie(value.kind, value.text, value.truth, value.withheld, value.clipped,
                               value.destroyed, value.freed),
                      inside.oid, inside.offset);
  };
  if (common(a) != common(b)) return false;
  switch (a.kind) {
    case Value::Kind::kNone:
    case Value::Kind::kBool:
    case Value::Kind::kFormatted:
      return true;
    case Value::Kind::kText:
      return !a.clipped || a.length == b.length;
    case Value::Kind::kNumber:
      return std::tie(a.is_character, a.type, a.label) == std::tie(b.is_character, b.type, b.label);
    case Value::Kind::kUnread:
      return a.text == "uninitialised" || std::tie(a.type, a.oid) == std::tie(b.type, b.oid);
    case Value::Kind::kObject:
      return std::tie(a.type, a.oid, a.has_parts) == std::tie(b.type, b.oid, b.has_parts) &&
             std::ranges::equal(a.parts, b.parts, {}, &Value::name, &Value::name) &&
             std::ranges::equal(a.parts, b.parts, IsSameValue);
    case Value::Kind::kSequence:
    case Value::Kind::kMap:
      return std::tie(a.type, a.length) == std::tie(b.type, b.length) &&
             std::ranges::equal(a.parts, b.parts, IsSameValue);
  }
  return false;
}

}  // namespace sensorium::query
