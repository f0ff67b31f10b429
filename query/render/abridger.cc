#include "query/render/abridger.h"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "absl/strings/ascii.h"
#include "query/render/values.h"
#include "query/text/escape.h"

namespace sensorium::render {
namespace {

using trace::Value;
using Kind = Value::Kind;

constexpr size_t kLongestNestedText = 40;
constexpr size_t kFieldPunctuation = sizeof(", =") - 1;

enum class Interest : uint8_t { kText, kScalar, kAggregate, kZero, kNothing };

Interest InterestOf(const Value& value) {
  switch (value.kind) {
    case Kind::kText:
      return value.text.empty() ? Interest::kZero : Interest::kText;
    case Kind::kNumber:
      return value.text == "0" || value.text == "0.0" ? Interest::kZero : Interest::kScalar;
    case Kind::kBool:
      return value.truth ? Interest::kScalar : Interest::kZero;
    case Kind::kFormatted:
      return value.text.starts_with("0x") ? Interest::kNothing : Interest::kScalar;
    case Kind::kUnread:
    case Kind::kNone:
      return Interest::kNothing;
    case Kind::kObject:
    case Kind::kSequence:
    case Kind::kMap:
      break;
  }
  if (value.length == 0) return Interest::kZero;
  // What wraps a string is as telling as the string.
  const bool wraps_text = std::ranges::any_of(value.parts, [](const Value& part) {
    return part.kind == Kind::kText && !part.text.empty();
  });
  return wraps_text ? Interest::kText : Interest::kAggregate;
}

void ClipText(Value& value, size_t most) {
  if (value.kind != Kind::kText || value.withheld || value.text.size() <= most) return;
  if (!value.clipped && !value.escaped) value.length = std::ssize(value.text);
  value.clipped = true;
  value.text.resize(text::Prefix(value.text, most).size());
  if (!value.escaped) return;
  // No half of a `\xNN` or `\\` may be left.
  size_t whole = 0;
  for (size_t next = 0; next <= value.text.size();) {
    whole = next;
    next += value.text[next] != '\\' ? 1 : value.text[next + 1] == 'x' ? 4 : 2;
  }
  value.text.resize(whole);
}

// `ns::` of `ns::Class::method`.
std::string_view OutermostScope(std::string_view qualname) {
  const size_t end = qualname.find_first_of(":<");
  if (end == std::string_view::npos || qualname[end] != ':') return {};
  return qualname.substr(0, end + 2);
}

void DropScope(std::string_view scope, Value& value) {
  if (scope.empty() || value.kind == Kind::kNumber) return;
  std::string& type = value.type;
  for (size_t at = type.find(scope); at != std::string::npos; at = type.find(scope, at)) {
    const char before = at == 0 ? ' ' : type[at - 1];
    if (absl::ascii_isalnum(before) || before == '_' || before == ':') {
      at += scope.size();
    } else {
      type.erase(at, scope.size());
    }
  }
  for (Value& part : value.parts) DropScope(scope, part);
}

// Where a living member lies in its owner is for `frame`, `grep` and `flow` to say.
void DropOwners(Value& value) {
  if (value.oid && !value.destroyed) value.inside.reset();
  for (Value& part : value.parts) DropOwners(part);
}

void KeepParts(const std::vector<bool>& keep, Value& value) {
  std::vector<Value> kept;
  for (size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) kept.push_back(std::move(value.parts[i]));
  }
  value.clipped |= kept.size() < keep.size();
  value.has_parts = !kept.empty() || keep.empty();
  value.parts = std::move(kept);
}

}  // namespace

Value Abridger::Shorten(const Value& value, const std::string& qualname, const Density& density) {
  if (language_.spelling().keeps_rows_whole && !density.is_budgeted) return value;
  Value shown = value;
  ClipText(shown, density.text);
  DropOwners(shown);
  const std::string_view scope = OutermostScope(qualname);
  if (density.drops_every_scope) DropScope(scope, shown);
  if (!shown.IsAggregate()) return shown;
  if (TextOf(shown).size() <= density.small) {
    if (shown.oid && shown.has_parts) fields_last_shown_.erase({*shown.oid, value.type});
    return shown;
  }
  if (shown.kind == Kind::kObject && shown.oid && shown.has_parts)
    DropFieldsShownBefore(value.type, shown);
  // A container's elements are all alike, so it has no padding to lose and gets more room.
  const size_t room = shown.kind == Kind::kObject ? density.room : density.room * 3 / 2;
  if (shown.parts.size() == value.parts.size() && TextOf(shown).size() <= room) return shown;
  DropScope(scope, shown);
  Fit(shown, room);
  return shown;
}

std::string Abridger::TextOf(const Value& value) const {
  std::string text;
  AppendValue(language_, value, Detail::kAbridged, text);
  return text;
}

void Abridger::DropFieldsShownBefore(const std::string& whole_type, Value& object) {
  std::vector<std::string> now;
  now.reserve(object.parts.size());
  for (const Value& field : object.parts) now.push_back(TextOf(field));
  std::vector<std::string>& before = fields_last_shown_[{object.oid.value_or(0), whole_type}];
  if (before.size() == now.size()) {
    std::vector<bool> differs(now.size());
    for (size_t i = 0; i < now.size(); ++i) differs[i] = now[i] != before[i];
    KeepParts(differs, object);
  }
  before = std::move(now);
}

void Abridger::Fit(Value& value, size_t room) const {
  if (!value.IsAggregate() || TextOf(value).size() <= room) return;
  for (Value& part : value.parts) ClipText(part, std::max(kLongestNestedText, room / 3));
  if (TextOf(value).size() <= room) return;
  value.kind == Kind::kObject ? FitFields(value, room) : FitElements(value, room);
}

void Abridger::FitFields(Value& object, size_t room) const {
  std::vector<Value>& fields = object.parts;
  std::vector<size_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(InterestOf(fields[i]), i); });

  std::vector<bool> keep(fields.size());
  size_t used = std::min(object.type.size(), room / 3);
  for (const size_t i : order) {
    const Interest interest = InterestOf(fields[i]);
    // Once something has been said, a null is not worth its bytes.
    if (used >= room || (interest == Interest::kNothing && used > room / 2)) break;
    const bool is_first = i == order.front();
    const bool is_alone = fields.size() == 1;
    Fit(fields[i], is_alone ? room - used : room / (interest == Interest::kText ? 2 : 3));
    const size_t cost = fields[i].name.size() + kFieldPunctuation + TextOf(fields[i]).size();
    if (used + cost > room && !(is_first && (is_alone || interest < Interest::kAggregate)))
      continue;
    used += cost;
    keep[i] = true;
  }
  KeepParts(keep, object);
}

void Abridger::FitElements(Value& container, size_t room) const {
  const size_t stride = container.kind == Kind::kMap ? 2 : 1;
  std::vector<bool> keep(container.parts.size());
  size_t used = std::min(container.type.size(), room / 2);
  for (size_t first = 0; first + stride <= keep.size(); first += stride) {
    for (size_t i = first; i < first + stride; ++i) {
      Fit(container.parts[i], room / 2);
      used += TextOf(container.parts[i]).size() + 2;
    }
    if (used > room) break;
    std::fill_n(keep.begin() + static_cast<std::ptrdiff_t>(first), stride, true);
  }
  KeepParts(keep, container);
}

}  // namespace sensorium::render
