#include "tools/cmake-sensorium/convert/objects.h"

#include <algorithm>

namespace sensorium::convert {
namespace {

using abi::TypeKind;

constexpr size_t kMostOffsetsRemembered = 16;
constexpr int kDeepestMember = 16;  // A damaged plan may hold a cycle.

// Linux maps every stack above this, and the program's data and its main heap below.
constexpr uint64_t kLowestStack = 0x7e00'0000'0000;

bool HasDestructor(const TypePlan& type) { return (type.layout.flags & abi::kHasDestructor) != 0; }

bool IsAlwaysSeenConstructed(const TypePlan& type) {
  return type.constructors != nullptr && type.constructors->some_probed &&
         !type.constructors->some_unprobed;
}

// Whether something of type `wanted` starts at this offset. Null stands for a character array.
bool HasMemberAt(const TypePlan& type, uint64_t offset, const TypePlan* wanted, int depth) {
  const abi::Type& layout = type.layout;
  if (offset >= layout.size || depth > kDeepestMember) return false;
  if (layout.kind == TypeKind::kCharArray) return wanted == nullptr;
  if (wanted != nullptr && offset == 0 && layout.kind == wanted->layout.kind &&
      layout.size == wanted->layout.size && type.name == wanted->name) {
    return true;
  }
  if (layout.kind == TypeKind::kArray && type.element != nullptr && layout.stride != 0) {
    return HasMemberAt(*type.element, offset % layout.stride, wanted, depth + 1);
  }
  return layout.kind == TypeKind::kRecord &&
         std::ranges::any_of(type.members, [&](const NamedPlan& field) {
           return field.type != nullptr && field.member.value <= offset &&
                  HasMemberAt(*field.type, offset - field.member.value, wanted, depth + 1);
         });
}

}  // namespace

// Another thread's gap is not known until its next stored row, so after the first none is trusted.
bool Objects::IsStillDestroyed(const Object& object, const TypePlan& seen_as) const {
  return object.gaps_when_seen == gaps_ && (gaps_ == 0 || !has_threads_) &&
         IsAlwaysSeenConstructed(seen_as);
}

Objects::Identity Objects::Identify(const TypePlan& type, uint64_t address) {
  Object& object = objects_[Key(address, type.family)];
  if (object.serial == 0 || (object.destroyed && !IsStillDestroyed(object, type))) {
    object = {++last_serial_, &type, std::nullopt};
  }
  object.gaps_when_seen = gaps_;
  return {object.serial, object.destroyed};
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
  return !object.destroyed || IsStillDestroyed(object, *object.type) ? &object : nullptr;
}

std::optional<Objects::Interior> Objects::Enclosing(const TypePlan* pointee, uint64_t address) {
  const auto place = ExtentAt(address);
  if (place == extents_.end()) return std::nullopt;
  Extent& extent = place->second;
  const auto offset = static_cast<uint32_t>(address - place->first);
  const bool is_whole =
      offset == 0 && pointee != nullptr &&
      (pointee->family == extent.type->family || pointee->layout.size > extent.type->layout.size);
  const Object* owner = is_whole ? nullptr : OwnerOf(place);
  if (owner == nullptr) return std::nullopt;

  // Freed bytes soon hold other things, so an address alone does not make a pointer dangle.
  std::vector<uint32_t>& offsets = extent.offsets_pointed_at;
  const bool was_pointed_at = std::ranges::find(offsets, offset) != offsets.end();
  if (owner->destroyed && ((!was_pointed_at && extent.destroyer.expired()) ||
                           !HasMemberAt(*extent.type, offset, pointee, 0))) {
    return std::nullopt;
  }
  if (!was_pointed_at && offsets.size() < kMostOffsetsRemembered &&
      (owner->destroyed || address < kLowestStack)) {
    offsets.push_back(offset);
  }
  return Interior{extent.type, {owner->serial, owner->destroyed}, offset};
}

void Objects::ClaimExtent(const Object& object, uint64_t address) {
  const uint64_t end = address + object.type->layout.size;
  auto first = ExtentAt(address);
  if (const Object* owner = OwnerOf(first);
      owner != nullptr && !owner->destroyed && end <= first->first + owner->type->layout.size) {
    return;
  }
  if (first == extents_.end()) first = extents_.lower_bound(address);
  while (first != extents_.end() && first->first < end) first = extents_.erase(first);
  // Without a destructor nothing would say when the bytes stop being the object's.
  if (HasDestructor(*object.type)) {
    extents_.emplace_hint(first, address, Extent{object.serial, object.type});
  }
}

void Objects::Construct(const TypePlan& type, uint64_t address, int64_t event) {
  Object& object = objects_[Key(address, type.family)];
  if (object.constructed && !object.destroyed) Write(object, address, std::nullopt);
  object = {++last_serial_, &type, event, false, gaps_};
  ClaimExtent(object, address);
}

void Objects::AbandonConstruction(const TypePlan& type, uint64_t address) {
  const auto found = objects_.find(Key(address, type.family));
  if (found == objects_.end()) return;
  if (!found->second.destroyed) Write(found->second, address, std::nullopt);
  objects_.erase(found);
}

void Objects::Destroy(const TypePlan& type, uint64_t address, int64_t event,
                      const FrameLife& destroyer) {
  if (Identify(type, address).destroyed) return;
  const auto found = objects_.find(Key(address, type.family));
  Object& object = found->second;
  Write(object, address, event);
  object.destroyed = true;
  const auto extent = extents_.find(address);
  if (extent != extents_.end() && extent->second.serial == object.serial) {
    extent->second.destroyer = destroyer;
  }
  if (!object.constructed) objects_.erase(found);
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
      destroyed || HasDestructor(*object.type) || IsAlwaysSeenConstructed(*object.type);
  writer_.AddObject({object.serial, object.type->name, static_cast<int64_t>(address),
                     object.type->layout.size, is_exact ? object.constructed : std::nullopt,
                     destroyed});
}

}  // namespace sensorium::convert
