#include "query/commands/flow/object_matcher.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Value;
using Basis = Continuity::Basis;

constexpr size_t kUnwitnessedGapsNamed = 6;

std::string NameOf(const Value& object) {
  return object.oid ? absl::StrCat(object.type, "#", *object.oid) : "another " + object.type;
}

}  // namespace

ObjectMatcher::ObjectMatcher(Recording& recording, const Value& object, int64_t after)
    : recording_(recording),
      dialect_(lang::DialectOf(recording.language())),
      oid_(object.oid.value_or(0)),
      type_(object.type),
      has_serial_(dialect_.identity() == lang::Dialect::Identity::kLifetime &&
                  object.kind != Value::Kind::kSequence && object.kind != Value::Kind::kMap),
      after_(after),
      life_(has_serial_ ? Lifetime::Of(recording.reader(), oid_) : Lifetime()),
      judge_(recording.reader(), [this](const Value& value) { return IsItself(value); }) {}

std::string ObjectMatcher::Describe() const {
  return absl::StrCat(life_.type.value_or(type_), "#", oid_);
}

bool ObjectMatcher::MayConcern(EventScan& event, std::string_view json) const {
  const auto may_hold = [&](const auto& owner) { return trace::MayHoldObject(json, owner.first); };
  return trace::MayHoldObject(json, oid_) ||
         std::ranges::any_of(life_.offsets_in_owners, may_hold) || judge_.Watches(event.frame_id());
}

bool ObjectMatcher::IsItself(const Value& capture) const {
  return capture.oid == oid_ && (has_serial_ || capture.type == type_);
}

std::optional<int64_t> ObjectMatcher::OffsetOf(const Value& capture) const {
  if (!capture.inside || !has_serial_ || IsItself(capture)) return std::nullopt;
  if (capture.inside->oid == oid_) return capture.inside->offset;
  const auto owner = life_.offsets_in_owners.find(capture.inside->oid);
  if (owner == life_.offsets_in_owners.end()) return std::nullopt;
  const int64_t offset = capture.inside->offset - owner->second;
  // An object at its very start may as well be one that holds it.
  const bool may_be_owner = offset == 0 && capture.kind == Value::Kind::kObject;
  return offset >= 0 && offset < life_.size && !may_be_owner ? std::optional(offset) : std::nullopt;
}

bool ObjectMatcher::Is(const Value& capture) const {
  return IsItself(capture) || OffsetOf(capture);
}

std::string ObjectMatcher::Remark(const Value& capture) const {
  const std::optional<int64_t> offset = OffsetOf(capture);
  return offset ? absl::StrCat(" points at ", Describe(), "+", *offset) : "";
}

ObjectMatcher::Role ObjectMatcher::RoleOf(EventScan& event) {
  const trace::OptionalInt code_id = event.code_id();
  if (!code_id) return Role::kNone;
  const auto [known, is_new] = roles_.try_emplace(*code_id);
  if (is_new) known->second = dialect_.RoleOf(recording_.reader().CodeOf(*code_id).qualname);
  return known->second;
}

void ObjectMatcher::NoteOtherTypes(int64_t event_id, const Value& capture) {
  if (capture.oid == oid_ && capture.type != type_) judge_.NoteOtherType(event_id, capture.type);
  for (const Value& part : capture.parts) NoteOtherTypes(event_id, part);
}

void ObjectMatcher::GatherEvidence(EventScan& event, const trace::Payload& payload) {
  if (dialect_.identity() == lang::Dialect::Identity::kLifetime) {
    // Each constructor that was stored starts a new serial, so none lies between two sightings.
    const auto successor = life_.successors.upper_bound(last_sighting_);
    if (successor != life_.successors.end() && successor->first < event.id()) {
      judge_.NoteOtherType(successor->first, successor->second);
    }
    return;
  }
  for (const auto* values : {&payload.bindings, &payload.deltas}) {
    for (const Value& value : *values) NoteOtherTypes(event.id(), value);
  }
  if (payload.result) NoteOtherTypes(event.id(), *payload.result);
  const Role role = RoleOf(event);
  if (role == Role::kAllocator && payload.result && payload.result->type == type_) {
    continuity_.allocator_may_reuse = true;
    if (IsItself(*payload.result)) judge_.NoteConstructor(event.id());
  }
  if (role == Role::kConstructor && event.kind() == EventKind::kCall && !payload.bindings.empty() &&
      IsItself(payload.bindings.front())) {
    judge_.NoteConstructor(event.id());
  }
}

bool ObjectMatcher::IsUseAfterDestroy(EventScan& event, const trace::Payload& payload) {
  if (event.kind() != EventKind::kCall || payload.bindings.empty()) return false;
  const Value& self = payload.bindings.front();
  return self.name == "this" && self.destroyed && IsItself(self) && life_.destroyed_event &&
         !recording_.reader().WereCallsLeftOut(*life_.destroyed_event, event.id());
}

std::string ObjectMatcher::Milestone(EventScan& event, const trace::Payload& call) {
  const std::vector<Value>& arguments = call.bindings;
  const Role role = RoleOf(event);
  if (!has_serial_ || role == Role::kNone || arguments.empty()) return "";
  const Value& self = arguments.front();
  const bool is_receiver = IsItself(self);
  if (role == Role::kDestructor) {
    return is_receiver && !std::exchange(was_destroyed_, true) ? "destruction" : "";
  }
  // Those of its bases follow the first.
  if (is_receiver && role == Role::kConstructor && std::exchange(was_constructed_, true)) return "";
  const bool is_transfer = arguments.size() == 2 && arguments[1].type == self.type;
  if (!is_transfer) return is_receiver && role == Role::kConstructor ? "construction" : "";
  const char* how = arguments[1].rvalue ? "move" : "copy";
  const char* what = role == Role::kConstructor ? " construction " : " assignment ";
  if (is_receiver) return absl::StrCat(how, what, "from ", NameOf(arguments[1]));
  return IsItself(arguments[1]) ? absl::StrCat(how, what, "of ", NameOf(self), " from it") : "";
}

void ObjectMatcher::Observe(EventScan& event, const trace::Payload& payload, bool is_sighting,
                            Sighting* row) {
  GatherEvidence(event, payload);
  std::optional<SightingGap> gap = judge_.Pass(event, payload, is_sighting);
  if (!is_sighting) return;
  last_sighting_ = event.id();
  std::string milestone = event.kind() == EventKind::kCall ? Milestone(event, payload) : "";
  if (event.id() <= after_) return;
  const bool is_fault = IsUseAfterDestroy(event, payload);
  if (is_fault && continuity_.uses_after_destroy++ == 0)
    continuity_.first_use_after_destroy = event.id();
  if (gap) ++continuity_.gaps_by_kind[gap->kind];
  if (gap && gap->kind == SightingGap::Kind::kUnwitnessed &&
      continuity_.unwitnessed.size() < kUnwitnessedGapsNamed) {
    continuity_.unwitnessed.push_back(*gap);
  }
  if (row == nullptr) return;
  if (gap && gap->kind == SightingGap::Kind::kSpanned) {
    gap->frame_has_lines = HasLineRows(recording_.reader(), gap->witness);
  }
  row->milestone = std::move(milestone);
  row->is_use_after_destroy = is_fault;
  row->gap = std::move(gap);
}

Continuity ObjectMatcher::Conclude(std::vector<Sighting>& page) {
  continuity_.constructed_event = life_.constructed_event;
  continuity_.destroyed_event = life_.destroyed_event;
  if (dialect_.identity() == lang::Dialect::Identity::kSerial) {
    continuity_.basis = Basis::kSerial;
  } else if (life_.constructed_event) {
    const int64_t last = std::max(last_sighting_, life_.destroyed_event.value_or(0));
    continuity_.basis = recording_.reader().WereCallsLeftOut(*life_.constructed_event, last)
                            ? Basis::kAddressInGap
                            : Basis::kLifetime;
  }
  if (continuity_.IsExact()) {
    continuity_.gaps_by_kind = {};
    continuity_.unwitnessed.clear();
    for (Sighting& row : page) row.gap.reset();
  }
  return continuity_;
}

}  // namespace sensorium::query
