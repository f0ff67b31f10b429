#include "query/format/abridger.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/list.h"
#include "query/base/utf8.h"
#include "query/model/language/value_text.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Kind = Value::Kind;

constexpr size_t kLongestNestedText = 40;
constexpr int kFieldsAlwaysRepeated = 3;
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
  value.text.resize(Utf8Prefix(value.text, most).size());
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

Value Abridger::Shorten(const Value& value, const std::string& qualname, const Density& density,
                        std::span<const Value> changes) {
  if (language_.spelling().keeps_rows_whole && !density.is_budgeted) return value;
  Value shown = value;
  ClipText(shown, density.text);
  DropOwners(shown);
  const std::string_view scope = OutermostScope(qualname);
  if (density.drops_every_scope) DropScope(scope, shown);
  if (!shown.IsAggregate()) return shown;
  if (TextOf(shown).size() <= density.small) {
    if (shown.oid && shown.has_parts) shown_.erase({*shown.oid, value.type});
    return shown;
  }

  purpose_ = {{}, density};
  for (std::string& field : fields_used_.Of(language_.FamilyName(qualname)))
    purpose_.fields.insert(std::move(field));
  for (const Value& change : changes) {
    std::set<std::string> names = absl::StrSplit(change.name, absl::ByAnyChar("*()->.[]"));
    purpose_.fields.merge(names);
  }
  purpose_.fields.erase("");

  Shown* before = shown.kind == Kind::kObject && shown.oid && shown.has_parts
                      ? &shown_[{*shown.oid, value.type}]
                      : nullptr;
  if (before != nullptr) DropFieldsShownBefore(*before, shown);
  // A container's elements are all alike, so it has no padding to lose and gets more room.
  const size_t room = shown.kind == Kind::kObject ? density.room : density.room * 3 / 2;
  if (shown.parts.size() != value.parts.size() || TextOf(shown).size() > room) {
    DropScope(scope, shown);
    Fit(shown, room);
  }
  if (before == nullptr) return shown;
  for (const Value& field : shown.parts) before->printed.insert(field.name);
  return shown;
}

int Abridger::ConcernWith(const Value& field) const {
  if (!sought_.empty() && absl::StrContains(absl::StrCat(field.name, "=", TextOf(field)), sought_))
    return 4;
  const bool may_have_crashed = purpose_.density.keeps_nulls && field.kind == Kind::kNone;
  return (purpose_.fields.contains(field.name) ? 2 : 0) + (may_have_crashed ? 1 : 0);
}

std::string Abridger::TextOf(const Value& value) const {
  std::string text;
  AppendValue(language_, value, Detail::kAbridged, text);
  return text;
}

void Abridger::DropFieldsShownBefore(Shown& shown, Value& object) const {
  const auto now = Mapped(object.parts, [&](const Value& field) { return TextOf(field); });
  const std::vector<std::string> before = std::exchange(shown.fields, now);
  if (before.size() != now.size()) return shown.printed.clear();
  const auto is_of_concern = [&](const Value& field) { return ConcernWith(field) > 0; };
  const bool are_few = std::ranges::count_if(object.parts, is_of_concern) <= kFieldsAlwaysRepeated;
  std::vector<bool> keep(now.size());
  for (size_t i = 0; i < now.size(); ++i) {
    const Value& field = object.parts[i];
    if (now[i] != before[i]) shown.printed.erase(field.name);
    const bool is_repeated = are_few && now[i].size() <= kLongestNestedText;
    keep[i] = now[i] != before[i] ||
              (is_of_concern(field) && (is_repeated || !shown.printed.contains(field.name)));
  }
  KeepParts(keep, object);
}

void Abridger::Fit(Value& value, size_t room) const {
  if (value.parts.empty() || TextOf(value).size() <= room) return;
  for (Value& part : value.parts) ClipText(part, std::max(kLongestNestedText, room / 3));
  if (TextOf(value).size() <= room) return;
  value.kind == Kind::kObject ? FitFields(value, room) : FitElements(value, room);
}

void Abridger::FitFields(Value& object, size_t room) const {
  std::vector<Value>& fields = object.parts;
  std::vector<size_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  const auto concern = Mapped(fields, [&](const Value& field) { return ConcernWith(field); });
  std::ranges::sort(order, {},
                    [&](size_t i) { return std::tuple(-concern[i], InterestOf(fields[i]), i); });
  const auto of_concern = std::ranges::count_if(concern, [](int one) { return one > 0; });
  std::vector<bool> keep(fields.size());
  size_t used = std::min(object.type.size(), room / 3);
  for (const size_t i : order) {
    const Interest interest = InterestOf(fields[i]);
    // Once something has been said, a null is not worth its bytes. Beside the fields that the call
    // is concerned with, the others only help to tell which object it is.
    const bool is_filling = concern[i] == 0 && (interest == Interest::kNothing ||
                                                (of_concern > 0 && !purpose_.density.is_budgeted));
    const bool must_stay = concern[i] > 0 && of_concern <= kFieldsAlwaysRepeated;
    if (!must_stay && (used >= room || (is_filling && used > room / 2))) break;
    const bool is_first = i == order.front();
    const bool is_alone = fields.size() == 1 || (is_first && of_concern == 1);
    Fit(fields[i], is_alone ? room - used : room / (interest == Interest::kText ? 2 : 3));
    const size_t cost = fields[i].name.size() + kFieldPunctuation + TextOf(fields[i]).size();
    if (used + cost > room && !must_stay &&
        !(is_first && (is_alone || interest < Interest::kAggregate)))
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

}  // namespace sensorium::query
