// Both readings are decoded and walked together, and the smallest place that holds each difference
// is reported. The walk goes into an object only if it is the same object of the same type, and
// into a sequence only if it has the same length and few elements differ. Anything else is reported
// whole. So is a value that is withheld, since the names of its changed parts would tell something
// of it.
#include "tools/cmake-sensorium/convert/values/changes.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace sensorium::convert {

using abi::TypeKind;
using trace::NameJudgement;
using Kind = DecodedValue::Kind;

namespace {

// Whether its elements were captured in the order of their indexes.
bool IsIndexed(const DecodedValue& value) {
  if (value.kind != Kind::kContainer) return false;
  const abi::Type& layout = value.type->layout;
  return layout.kind != TypeKind::kLinked && layout.kind != TypeKind::kTree &&
         (layout.flags & abi::kFromBack) == 0;
}

bool HaveSameFields(const DecodedValue& one, const DecodedValue& other) {
  const DecodedValue* mine = one.begin();
  const DecodedValue* theirs = other.begin();
  while (mine != one.end() && theirs != other.end() && mine->field == theirs->field) {
    mine = mine->end();
    theirs = theirs->end();
  }
  return mine == one.end() && theirs == other.end();
}

// Captures can differ where values do not: a bit-field has its neighbours, and elements can move.
bool AreAlike(const DecodedValue& one, const DecodedValue& other) {
  const auto shown = [](const DecodedValue& value) {
    return std::tie(value.kind, value.type, value.field, value.number, value.text, value.address,
                    value.first_address);
  };
  return std::ranges::equal(std::span(&one, one.extent), std::span(&other, other.extent), {}, shown,
                            shown);
}

std::string PlaceInside(const std::string& place, const DecodedValue& outer,
                        const DecodedValue& inner, size_t index) {
  const bool is_pointee = outer.indirection == DecodedValue::Indirection::kPointer;
  if (outer.kind == Kind::kObject)
    return absl::StrCat(place, is_pointee ? "->" : ".", inner.field->name);
  return absl::StrCat(is_pointee ? "(*" + place + ")" : place, "[", index, "]");
}

}  // namespace

const DecodedValue* PartAt(const DecodedValue& whole, const std::string& name,
                           std::string_view place) {
  if (place == (whole.indirection == DecodedValue::Indirection::kPointer ? "*" + name : name))
    return &whole;
  if (whole.kind != Kind::kObject && !IsIndexed(whole)) return nullptr;
  size_t index = 0;
  for (const DecodedValue* inner = whole.begin(); inner != whole.end();
       inner = inner->end(), ++index) {
    if (const DecodedValue* part = PartAt(*inner, PlaceInside(name, whole, *inner, index), place))
      return part;
  }
  return nullptr;
}

void Changes::Find(const NamedPlan& variable, std::string_view before, std::string_view after,
                   Report report, uint64_t address) {
  if (before == after) return;
  place_ = variable.name;
  Compare(DecodeCapture(variable, before, before_), DecodeCapture(variable, after, after_, address),
          variable.judgement, report);
}

// Inside one and the same object, only the parts that differ are named.
void Changes::Compare(const DecodedValue& before, const DecodedValue& after,
                      NameJudgement judgement, Report report) {
  if (before.captured == after.captured || AreAlike(before, after)) return;
  // The bytes of a finished frame change with every call.
  const uint64_t dead = json_.DeadAddressUnder(after);
  if (dead != 0 && dead == json_.DeadAddressUnder(before)) return;
  const bool is_pointee = &after == after_.data() &&
                          after.indirection == DecodedValue::Indirection::kPointer &&
                          before.address == after.address;
  const bool by_field = before.kind == Kind::kObject && after.kind == Kind::kObject &&
                        before.type == after.type && before.number == after.number &&
                        judgement != NameJudgement::kWithholdAll &&
                        (!after.has_union || HaveSameFields(before, after));
  if ((!by_field && !DiffersInFewElements(before, after, judgement)) || dead != 0 ||
      json_.IsFreed(after)) {
    return report(is_pointee && place_ != "this" ? "*" + place_ : place_, after, judgement);
  }
  const std::string outer = place_;
  size_t index = 0;
  for (const DecodedValue *was = before.begin(), *is = after.begin();
       was != before.end() && is != after.end(); was = was->end(), is = is->end(), ++index) {
    if (was->captured == is->captured) continue;
    place_ = PlaceInside(outer, after, *is, index);
    Compare(*was, *is, by_field ? is->field->judgement : judgement, report);
  }
}

bool Changes::DiffersInFewElements(const DecodedValue& before, const DecodedValue& after,
                                   NameJudgement judgement) const {
  constexpr int kFew = 2;
  if (sequences_ == Sequences::kWhole || judgement != NameJudgement::kKeep ||
      before.kind != Kind::kContainer || !IsIndexed(after) || before.type != after.type ||
      before.number != after.number || before.address != after.address) {
    return false;
  }
  int differing = 0;
  const DecodedValue* was = before.begin();
  const DecodedValue* is = after.begin();
  for (; was != before.end() && is != after.end(); was = was->end(), is = is->end()) {
    differing += was->captured != is->captured ? 1 : 0;
  }
  return differing <= kFew && was == before.end() && is == after.end();
}

}  // namespace sensorium::convert
