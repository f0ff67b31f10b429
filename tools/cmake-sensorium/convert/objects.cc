#include "tools/cmake-sensorium/convert/objects.h"

#include <algorithm>
#include <vector>

namespace sensorium::convert {

Objects::Object& Objects::Find(const TypePlan& type, uint64_t address) {
  Object& object = living_[Key(address, type.family)];
  if (object.serial == 0) object = {++last_serial_, &type, std::nullopt};
  return object;
}

std::optional<int64_t> Objects::SerialIfConstructed(const TypePlan& type, uint64_t address) const {
  const auto found = living_.find(Key(address, type.family));
  if (found == living_.end() || !found->second.constructed) return std::nullopt;
  return found->second.serial;
}

void Objects::Construct(const TypePlan& type, uint64_t address, int64_t event) {
  Object& object = living_[Key(address, type.family)];
  if (object.constructed) Write(object, address, std::nullopt);
  object = {++last_serial_, &type, event};
}

void Objects::Destroy(const TypePlan& type, uint64_t address, int64_t event) {
  Write(Find(type, address), address, event);
  living_.erase(Key(address, type.family));
}

void Objects::Finish() {
  std::vector<std::pair<Key, Object>> rest(living_.begin(), living_.end());
  std::ranges::sort(rest, {}, [](const auto& entry) { return entry.second.serial; });
  for (const auto& [key, object] : rest) {
    if (object.constructed) Write(object, key.first, std::nullopt);
  }
}

void Objects::Write(const Object& object, uint64_t address, trace::OptionalInt destroyed) {
  writer_.AddObject({object.serial, object.type->name, static_cast<int64_t>(address),
                     object.type->layout.size, object.constructed, destroyed});
}

}  // namespace sensorium::convert
