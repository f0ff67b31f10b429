#include "tools/cmake-sensorium/convert/values/objects.h"

#include <algorithm>
#include <vector>

#include "absl/hash/hash.h"

namespace sensorium::convert {
namespace {

using abi::TypeKind;

constexpr int kDeepestMember = 16;  // A damaged plan may hold a cycle.

bool IsAlwaysSeenConstructed(const TypePlan& type) {
  return type.constructors != nullptr && type.constructors->some_probed &&
         !type.constructors->some_unprobed;
}

// Whether `wanted` cannot lie at this offset, as in an arena that was emptied without destructors.
bool RulesOut(const TypePlan& type, uint64_t offset, const TypePlan& wanted, int depth) {
  const abi::Type& layout = type.layout;
  // A record may be a base, whose fields are listed with the class's own.
  if (wanted.layout.size <= 1 || wanted.family != 0 || depth > kDeepestMember) return false;
  if (abi::IsScalar(layout.kind))
    return layout.size > 1 && (offset != 0 || wanted.layout.size != layout.size);
  if (layout.kind != TypeKind::kRecord || (layout.flags & abi::kIsUnion) != 0) return false;
  return std::ranges::any_of(type.members, [&](const NamedPlan& field) {
    const abi::Member& member = field.member;
    return field.type != nullptr && member.base_offset_at == 0 && member.bit_width == 0 &&
           member.value <= offset && offset - member.value < field.type->layout.size &&
           wanted.layout.kind != TypeKind::kOpaque &&
           RulesOut(*field.type, offset - member.value, wanted, depth + 1);
  });
}

// Of what lies in the object itself. What it points at may change though the object does not.
size_t HashOfFields(const DecodedValue& object) {
  size_t hash = 0;
  for (const DecodedValue* field = object.begin(); field != object.end(); field = field->end()) {
    const uint64_t number =
        field->indirection != DecodedValue::Indirection::kDirect ? field->first_address
        : field->kind == DecodedValue::Kind::kObject             ? HashOfFields(*field)
                                                     : static_cast<uint64_t>(field->number);
    hash = absl::HashOf(hash, number, field->elements);
  }
  return hash;
}

}  // namespace

bool Objects::IsStillDestroyed(const Object& object, uint64_t address,
                               const TypePlan& seen_as) const {
  if (object.gaps_when_seen != gaps_ || heap_.HasUnseenChangeSince(object.changed_at) ||
      heap_.WasAllocatedSince(address, object.changed_at)) {
    return false;
  }
  return IsAlwaysSeenConstructed(seen_as) || heap_.IsFree(address);
}

Objects::Object& Objects::Find(const TypePlan& type, uint64_t address) {
  Object& object = objects_[Key(address, type.family)];
  if (object.serial == 0 || (object.destroyed && !IsStillDestroyed(object, address, type))) {
    object = {++last_serial_, &type, std::nullopt};
  }
  object.gaps_when_seen = gaps_;
  return object;
}

Objects::Identity Objects::Identify(const DecodedValue& value) {
  const auto address = static_cast<uint64_t>(value.number);
  Object& object = Find(*value.type, address);
  if (!object.destroyed || heap_.IsFree(address)) return object.identity();
  if (!value.was_followed)
    return OwnerOf(ExtentAt(address)) == &object ? object.identity() : Identity{object.serial};
  if (object.hash_when_destroyed != HashOfFields(value))
    object = {++last_serial_, value.type, std::nullopt, false, gaps_};
  return object.identity();
}

Objects::Identity Objects::IdentifyLast(const DecodedValue& value) {
  const auto address = static_cast<uint64_t>(value.number);
  const auto last = objects_.find(Key(address, value.type->family));
  if (last != objects_.end() && last->second.gaps_when_seen == gaps_)
    return last->second.identity();
  return Find(*value.type, address).identity();
}

std::optional<int64_t> Objects::SerialIfConstructed(const TypePlan& type, uint64_t address) const {
  const auto found = objects_.find(Key(address, type.family));
  if (found == objects_.end() || !found->second.constructed || found->second.destroyed) {
    return std::nullopt;
  }
  return found->second.serial;
}

Objects::Extents::iterator Objects::ExtentAt(uint64_t address) {
  auto extent = extents_.upper_bound(address);
  if (extent == extents_.begin()) return extents_.end();
  --extent;
  return address - extent->first < extent->second.type->layout.size ? extent : extents_.end();
}

// Null if what is there now is in doubt.
const Objects::Object* Objects::OwnerOf(Extents::iterator extent) const {
  if (extent == extents_.end()) return nullptr;
  const auto found = objects_.find(Key(extent->first, extent->second.type->family));
  if (found == objects_.end()) return nullptr;
  const Object& object = found->second;
  if (object.serial != extent->second.serial || object.gaps_when_seen != gaps_) return nullptr;
  const uint64_t address = extent->first;
  const bool is_free = heap_.IsFree(address);
  const bool holds_its_bytes =
      object.destroyed ? (is_free || !extent->second.holder.expired()) &&
                             IsStillDestroyed(object, address, *object.type)
                       : !is_free && !heap_.WasAllocatedSince(address, object.changed_at);
  return holds_its_bytes ? &object : nullptr;
}

std::optional<Objects::Interior> Objects::Enclosing(const TypePlan* pointee, uint64_t address) {
  const auto place = ExtentAt(address);
  if (place == extents_.end()) return std::nullopt;
  const Extent& extent = place->second;
  const auto offset = static_cast<uint32_t>(address - place->first);
  const bool is_whole =
      offset == 0 && pointee != nullptr &&
      (pointee->family == extent.type->family || pointee->layout.size > extent.type->layout.size);
  const Object* owner = is_whole ? nullptr : OwnerOf(place);
  if (owner == nullptr || heap_.WasAllocatedSince(address, owner->changed_at)) return std::nullopt;
  if (pointee != nullptr && (offset + uint64_t{pointee->layout.size} > extent.type->layout.size ||
                             RulesOut(*extent.type, offset, *pointee, 0))) {
    return std::nullopt;
  }
  return Interior{extent.type, owner->identity(), offset};
}

void Objects::ClaimExtent(const Object& object, uint64_t address, const FrameLife& holder) {
  const uint64_t end = address + object.type->layout.size;
  auto first = ExtentAt(address);
  if (const Object* owner = OwnerOf(first);
      owner != nullptr && !owner->destroyed && end <= first->first + owner->type->layout.size) {
    return;
  }
  if (first == extents_.end()) first = extents_.lower_bound(address);
  while (first != extents_.end() && first->first < end) first = extents_.erase(first);
  // Without a destructor nothing would say when the bytes stop being the object's.
  if (object.type->IsSeenDestroyed()) {
    extents_.emplace_hint(first, address, Extent{object.serial, object.type, holder});
  }
}

std::vector<Objects::Interior> Objects::LastSeenAround(uint64_t address) const {
  std::vector<Interior> found;
  for (const auto& [key, object] : objects_) {
    const uint64_t offset = address - key.first;
    if (offset >= object.type->layout.size || object.destroyed || heap_.IsFree(address) ||
        (object.constructed && heap_.WasAllocatedSince(address, object.changed_at))) {
      continue;
    }
    found.push_back({object.type, {object.serial}, static_cast<uint32_t>(offset)});
  }
  std::ranges::sort(found, {}, [](const Interior& one) { return -one.owner.serial; });
  return found;
}

void Objects::Construct(const TypePlan& type, uint64_t address, int64_t event,
                        const FrameLife& holder) {
  Object& object = objects_[Key(address, type.family)];
  if (object.constructed && !object.destroyed) Write(object, address, std::nullopt);
  object = {++last_serial_, &type, event, false, gaps_, heap_.now()};
  ClaimExtent(object, address, holder);
}

void Objects::AbandonConstruction(const TypePlan& type, uint64_t address) {
  const auto found = objects_.find(Key(address, type.family));
  if (found == objects_.end()) return;
  if (!found->second.destroyed) Write(found->second, address, std::nullopt);
  objects_.erase(found);
}

void Objects::Destroy(const TypePlan& type, uint64_t address, int64_t event, const LifeEnd& by,
                      const DecodedValue* left) {
  Object& object = Find(type, address);
  if (object.destroyed) return;
  Write(object, address, event);
  object.destroyed = true;
  object.destroyed_by = by;
  object.changed_at = heap_.now();
  if (left != nullptr) object.hash_when_destroyed = HashOfFields(*left);
  if (!object.constructed) objects_.erase(Key(address, type.family));
}

// An object that was never seen made or ended has a row only to show that its address was shared.
void Objects::Finish() {
  std::vector<std::pair<Key, Object>> rest(objects_.begin(), objects_.end());
  std::ranges::sort(rest, {}, [](const auto& entry) { return entry.first; });
  for (size_t i = 0; i < rest.size(); ++i) {
    const auto& [key, object] = rest[i];
    const bool shares_address = (i > 0 && rest[i - 1].first.first == key.first) ||
                                (i + 1 < rest.size() && rest[i + 1].first.first == key.first);
    if (!object.destroyed && (object.constructed || shares_address)) {
      Write(object, key.first, std::nullopt);
    }
  }
}

void Objects::Write(const Object& object, uint64_t address, trace::OptionalInt destroyed) {
  const bool is_exact =
      destroyed || object.type->IsSeenDestroyed() || IsAlwaysSeenConstructed(*object.type);
  writer_.AddObject({object.serial, object.type->name, static_cast<int64_t>(address),
                     object.type->layout.size, is_exact ? object.constructed : std::nullopt,
                     destroyed});
}

}  // namespace sensorium::convert
