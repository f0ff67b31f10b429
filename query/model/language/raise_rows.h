// The RAISE and HANDLED rows of another recorder's trace, and what the rules of its language ask
// about them.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/model/language/raise.h"
#include "query/model/tables/reader.h"

namespace sensorium::lang {

// Empty for a row that lacks one.
const trace::Exception& ExceptionOf(const trace::Event& event);

class RaiseRows {
 public:
  explicit RaiseRows(trace::Reader& reader);

  const std::vector<trace::Event>& events() const { return events_; }  // In order.

  bool IsIncomplete() const { return reader_.meta().incomplete; }

  // Whether its exception is the one that meta names as having ended the main thread.
  bool IsUncaughtRecord(const trace::Event& raise) const;

  auto FrameOf(const trace::Event& event) { return reader_.FindFrame(event.frame_id); }
  auto ParentOf(const trace::Frame& frame) { return reader_.FindFrame(frame.parent_id); }

  // The last of the frames that it unwound one after another, from the one it was raised in.
  std::optional<trace::Frame> OutermostUnwoundFrom(
      const trace::Event& raise,
      bool (*is_same)(const trace::Exception&, const trace::Exception&) = trace::IsSameException);

  Place PlaceOf(const trace::Event& event) { return lang::PlaceOf(reader_, event); }

  // `e4 parse L9`, `f2 load`
  std::string Label(const trace::Event& event);
  std::string Label(const trace::Frame& frame);

  Raise RaiseOf(const trace::Event& origin, Verdict verdict);

 private:
  trace::Reader& reader_;
  std::vector<trace::Event> events_;
};

}  // namespace sensorium::lang
