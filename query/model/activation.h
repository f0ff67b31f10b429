#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "query/base/enum_names.h"
#include "query/model/tables/reader.h"

namespace sensorium::query {

// A frame with its call and its ending.
struct Activation {
  enum class State : uint8_t { kReturned, kUnwound, kSuspended, kOpen };

  trace::Frame frame;
  std::string qualname;
  trace::Payload call;
  std::optional<trace::Payload> result;  // Of its RETURN.
  State state = State::kOpen;
  bool thrown_in = false;            // What unwound it was thrown in where it was suspended.
  trace::OptionalInt line_reached;   // If it did not return.
  trace::OptionalInt last_event_id;  // Before it ended, or the recording did.
  trace::OptionalInt duration_ns;    // If both of its ends were timed.
};
SENSORIUM_ENUM_NAMES(Activation::State, {kReturned, "returned"}, {kUnwound, "unwound"},
                     {kSuspended, "suspended"}, {kOpen, "open"});

Activation LoadActivation(trace::Reader& reader, const trace::Frame& frame);

// The frame that an event happened in, or that a CALL opened.
std::optional<trace::Frame> FrameOfEvent(trace::Reader& reader, const trace::Event& event);

// The caller that a call names for want of a frame, and why it has none.
std::optional<std::string> FramelessCaller(trace::Reader& reader, const trace::Payload& call);

// `f3 ns::name`, or nothing if there is no such frame.
std::optional<std::string> FrameLabel(trace::Reader& reader, trace::OptionalInt frame_id);

}  // namespace sensorium::query
