// What the events of a trace say of one field of one object.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/model/recording.h"
#include "query/model/state/place.h"

namespace sensorium::query {

// The first capture of an object with its fields, or failing that without them.
std::optional<trace::Value> FindObjectWithId(Recording& recording, int64_t oid);

class FieldReadings {
 public:
  struct Reading {
    bool is_assigned = false;  // By the event's own statement.
    bool is_entry = false;     // The frame found it so.
  };

  // `object` has an identity, and the fields that were captured of it.
  FieldReadings(Recording& recording, trace::Value object, std::vector<Place::Step> field);

  // Takes the events in order. Returns nothing if this one does not show the field.
  std::optional<Reading> Read(const trace::Event& event);

  // As last seen; nothing if it had no value then.
  const std::optional<trace::Value>& value() const { return value_; }
  // Where it lies, in a trace that says.
  const std::optional<trace::Memory>& memory() const { return memory_; }
  // Whether a frame that was seen to have the object is running, so that its memory is still its.
  bool IsHeldAt(int64_t event_id) const { return event_id <= held_until_; }
  bool is_replaced() const { return is_replaced_; }

 private:
  const trace::Value* ObjectIn(const trace::Value& value);
  bool Take(const trace::Value& whole, Steps steps);
  bool TakeByAddress(const trace::Value& written);
  bool TakeByName(const trace::Value& changed, const std::vector<trace::Value>& arguments);

  trace::Reader& reader_;
  const trace::Value object_;
  const std::vector<Place::Step> field_;
  std::optional<trace::Memory> object_memory_;
  std::optional<trace::Memory> memory_;
  std::optional<trace::Value> value_;
  int64_t held_until_ = 0;
  bool was_identified_ = false;
  bool is_replaced_ = false;  // Another object of its class has its address now.
};

}  // namespace sensorium::query
