// An event shows the field if it has the whole object, or a place that is the field, lies in it or
// lies around it. In a trace with a focus, values have addresses, so a place is known under any
// alias. Without them only a RETURN's changes can be followed, by the names of the call's
// arguments.
#include "query/model/origin/field_readings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/model/activation.h"
#include "query/model/origin/values_in_memory.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Value;

std::optional<trace::Memory> MemoryOfObject(const Value& object) {
  return object.data ? object.data : object.own;
}

const Value* WithId(const Value& value, int64_t oid) {
  if (value.oid == oid && value.kind == Value::Kind::kObject) return &value;
  for (const Value& part : value.parts) {
    if (const Value* found = WithId(part, oid)) return found;
  }
  return nullptr;
}

bool IsAt(const std::optional<trace::Memory>& one, const trace::Memory& other) {
  return one && one->address == other.address && one->size == other.size;
}

// Puts `part` in the place of what lay at its address.
bool Replace(Value& whole, const Value& part, const trace::Memory& memory) {
  for (Value& inner : whole.parts) {
    if (Replace(inner, part, memory)) return true;
    if (!IsAt(inner.own, memory)) continue;
    const std::string name = inner.name;
    (inner = part).name = name;
    return true;
  }
  return false;
}

bool Replace(Value& whole, const Value& part, Steps steps) {
  const Reached reached = Follow(whole, steps);
  if (reached.value == nullptr || reached.character) return false;
  auto& inner = const_cast<Value&>(*reached.value);  // It lies within `whole`.
  const std::string name = inner.name;
  (inner = part).name = name;
  return true;
}

}  // namespace

std::optional<Value> FindObjectWithId(Recording& recording, int64_t oid) {
  const std::string mark = absl::StrCat("\"oid\":", oid);
  std::optional<Value> found;
  for (EventScan events(recording.reader(), {.columns = EventFilter::kPayload}); events.Next();) {
    if (events.Json().find(mark) == std::string_view::npos) continue;
    const trace::Payload payload = events.Decode();
    for (const auto* values : {&payload.bindings, &payload.known, &payload.deltas}) {
      for (const Value& value : *values) {
        const Value* object = WithId(value, oid);
        if (object != nullptr && object->has_parts) return *object;
        if (object != nullptr && !found) found = *object;
      }
    }
  }
  return found;
}

FieldReadings::FieldReadings(Recording& recording, Value object, std::vector<Place::Step> field)
    : reader_(recording.reader()),
      object_(std::move(object)),
      field_(std::move(field)),
      object_memory_(MemoryOfObject(object_)) {
  if (const Reached reached = Follow(object_, field_); reached.value != nullptr)
    memory_ = reached.value->own;
}

// As a variable it may have no identity, and is then known by its address and its class.
const Value* FieldReadings::ObjectIn(const Value& value) {
  if (value.kind == Value::Kind::kObject && value.has_parts) {
    const bool is_there = object_memory_ && value.type == object_.type &&
                          IsAt(MemoryOfObject(value), *object_memory_);
    if (value.oid == object_.oid) was_identified_ = true;
    if (value.oid == object_.oid || (is_there && !value.oid)) return &value;
    is_replaced_ |= is_there && was_identified_;
  }
  for (const Value& part : value.parts) {
    if (const Value* found = ObjectIn(part)) return found;
  }
  return nullptr;
}

bool FieldReadings::Take(const Value& whole, Steps steps) {
  const Reached reached = Follow(whole, steps);
  if (reached.value == nullptr && reached.absence != Absence::kUninitialised) return false;
  const bool has_value = reached.value != nullptr && reached.value->kind != Value::Kind::kUnread;
  if (!has_value && reached.value != nullptr &&
      WhyUnread(*reached.value) != Absence::kUninitialised)
    return false;
  value_ = has_value ? std::optional(reached.Copy()) : std::nullopt;
  return true;
}

bool FieldReadings::TakeByAddress(const Value& written) {
  if (!memory_) return false;
  const std::optional<Value> found = ValueInMemory({written}, *memory_);
  if (found && IsAt(found->own, *memory_)) return Take(*found, {});
  return value_ && written.own && Replace(*value_, written, *written.own);
}

bool FieldReadings::TakeByName(const Value& changed, const std::vector<Value>& arguments) {
  const std::optional<Place> place = Place::Parse(changed.name);
  const auto argument =
      place ? std::ranges::find(arguments, place->root, &Value::name) : arguments.end();
  if (!place || argument == arguments.end()) return false;
  for (size_t length = 0; length <= place->steps.size(); ++length) {
    const Reached holder = Follow(*argument, Steps(place->steps).first(length));
    if (holder.value == nullptr || holder.value->oid != object_.oid) continue;
    std::vector<Place::Step> rest(place->steps.begin() + static_cast<ptrdiff_t>(length),
                                  place->steps.end());
    std::erase(rest, Place::Step{Place::Step::Kind::kPointee});
    const auto [in_rest, in_field] = std::ranges::mismatch(rest, field_);
    if (in_rest == rest.end()) return !rest.empty() && Take(changed, {in_field, field_.end()});
    return in_field == field_.end() && value_ &&
           Replace(*value_, changed, Steps(in_rest, rest.end()));
  }
  return false;
}

std::optional<FieldReadings::Reading> FieldReadings::Read(const trace::Event& event) {
  const trace::Payload& payload = event.payload;
  const bool is_return = event.kind == trace::EventKind::kReturn;
  std::optional<Reading> reading;
  std::optional<std::vector<Value>> arguments;
  const auto read = [&](const Value& value, Reading how) {
    const Value* object = ObjectIn(value);
    if (is_replaced_) return;
    if (object != nullptr && !IsHeldAt(event.id + 1)) {
      const std::optional<trace::Frame> frame = FrameOfEvent(reader_, event);
      if (frame) held_until_ = LoadActivation(reader_, *frame).last_event_id.value_or(event.id);
    }
    if (object == nullptr && is_return && !memory_ && !arguments) {
      const std::optional<trace::Frame> frame = reader_.FindFrame(event.frame_id);
      const auto call = frame ? reader_.FindEvent(frame->call_event_id) : std::nullopt;
      arguments = call ? call->payload.bindings : std::vector<Value>();
    }
    const bool is_read = object != nullptr ? Take(*object, field_)
                         : arguments       ? TakeByName(value, *arguments)
                                           : IsHeldAt(event.id) && TakeByAddress(value);
    if (is_read && !(reading && reading->is_assigned)) reading = how;
  };
  for (const Value& value : payload.known) read(value, {.is_entry = true});
  for (const Value& value : payload.deltas)
    read(value, {.is_assigned = std::ranges::count(payload.observed, value.name) == 0});
  for (const Value& value : payload.bindings) read(value, {.is_entry = !is_return});
  if (payload.result && ObjectIn(*payload.result) != nullptr) read(*payload.result, {});
  return reading;
}

}  // namespace sensorium::query
