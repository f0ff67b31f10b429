#include "query/model/origin/values_in_memory.h"

#include "absl/strings/str_cat.h"
#include "query/model/state/place.h"

namespace sensorium::query {
namespace {

using trace::Memory;
using trace::Value;

bool Touches(const std::optional<Memory>& one, const Memory& other) {
  return one && one->address < other.address + other.size &&
         other.address < one->address + one->size;
}

bool IsBehindPointer(const Value& value, const std::string& name) {
  return !name.starts_with('*') &&
         (value.pointer || name == "this" || (value.held && value.kind == Value::Kind::kObject));
}

std::string NameOfPart(const Value& whole, const std::string& name, size_t index) {
  const std::string base = name.starts_with('*') ? "(" + name + ")" : name;
  if (whole.kind == Value::Kind::kObject)
    return absl::StrCat(base, IsBehindPointer(whole, name) ? "->" : ".", whole.parts[index].name);
  if (whole.kind == Value::Kind::kMap) {
    const Value& key = whole.parts[index / 2 * 2];
    const bool is_plain = key.kind == Value::Kind::kNumber && !key.withheld;
    return absl::StrCat(base, "[", is_plain ? key.text : "...", "]");
  }
  const bool is_indexed = whole.data && whole.data->stride != 0;
  return absl::StrCat(base, "[", is_indexed ? absl::StrCat(index) : "...", "]");
}

Value Named(Value value, std::string name) {
  value.name = std::move(name);
  return value;
}

std::optional<Value> PartThatHolds(const Value& value, const std::string& name,
                                   const Memory& memory) {
  for (size_t index = 0; index < value.parts.size(); ++index) {
    if (auto part = PartThatHolds(value.parts[index], NameOfPart(value, name, index), memory))
      return part;
  }
  if (value.kind == Value::Kind::kText && memory.size == 1 && value.data &&
      value.data->stride == 1 && Holds(value.data, memory)) {
    const Place::Step index = {Place::Step::Kind::kIndex,
                               absl::StrCat(memory.address - value.data->address)};
    if (const Reached character = Follow(value, {&index, 1}); character.character) {
      Value found = Named(character.Copy(), absl::StrCat(name, "[", index.text, "]"));
      found.own = memory;
      return found;
    }
  }
  if (Holds(value.own, memory)) {
    Value found = Named(value, name);
    if (!found.pointer && !found.oid) found.inside.reset();  // It was behind a reference.
    return found;
  }
  if (!Holds(value.data, memory)) return std::nullopt;
  const bool is_pointee = IsBehindPointer(value, name) && value.data && value.data->stride == 0;
  Value found = Named(value, is_pointee && !name.starts_with('*') ? "*" + name : name);
  if (value.pointer && value.data && value.data->stride == 0) {
    found.own = std::exchange(found.data, {});
    found.pointer.reset();
    found.inside.reset();
  }
  return found;
}

}  // namespace

bool Holds(const std::optional<Memory>& outer, const Memory& inner) {
  return outer && outer->address <= inner.address &&
         inner.address + inner.size <= outer->address + outer->size;
}

std::optional<Value> ValueInMemory(const std::vector<Value>& values, const Memory& memory) {
  for (const Value& value : values) {
    if (auto part = PartThatHolds(value, value.name, memory)) return part;
  }
  for (const Value& value : values) {
    if (Touches(value.own, memory) || Touches(value.data, memory)) return value;
  }
  return std::nullopt;
}

std::vector<Memory> MemoryOf(const Value& value) {
  std::vector<Memory> memory;
  if (value.own) memory.push_back(*value.own);
  if (value.own && (value.pointer || (value.kind == Value::Kind::kObject && value.data)))
    return memory;
  if (value.data) memory.push_back(*value.data);
  for (const Value& part : value.parts) {
    for (const Memory& inner : MemoryOf(part)) {
      if (!Holds(value.own, inner) && !Holds(value.data, inner)) memory.push_back(inner);
    }
  }
  return memory;
}

}  // namespace sensorium::query
