// The points in a run that `--since` and `--until` name.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A run's times, by its trace's own clock.
struct RunClock {
  static RunClock Of(Recording& recording);

  int64_t start_ns = 0;
  int64_t end_ns = 0;              // For a running program, now.
  bool knows_end = false;          // Otherwise `end_ns` is the last that was heard of it.
  std::optional<double> start_ts;  // Seconds since the epoch.
};

class TimeBound {
 public:
  // Without a text it bounds nothing. `flag` is named in the error.
  static absl::StatusOr<TimeBound> Parse(const std::string& flag,
                                         const std::optional<std::string>& given);

  bool IsTime() const { return form_ != Form::kNone && form_ != Form::kEvent; }
  trace::OptionalInt event_id() const {
    return form_ == Form::kEvent ? trace::OptionalInt(value_) : std::nullopt;
  }

  // Nothing unless it is a time.
  absl::StatusOr<trace::OptionalInt> TimeIn(const RunClock& clock) const;

 private:
  enum class Form : uint8_t { kNone, kEvent, kAfterStart, kBeforeEnd, kTimeOfDay, kDateAndTime };

  TimeBound(Form form, int64_t value) : form_(form), value_(value) {}

  Form form_;
  int64_t value_;  // An id, or nanoseconds.
};

}  // namespace sensorium::query
