// Moves through a recording as a debugger moves through a program, in either direction.

#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "query/model/origin/branch_outline.h"
#include "query/model/recording.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// A point in time at which a debugger can stand. They compare in the order of time.
struct Stop {
  enum class Phase : uint8_t {
    kBefore,  // A CALL that a function without statements is about to make, or a RAISE.
    kJump,    // The `break`, `continue` or `goto` that followed a statement.
    kAfter,
    kFailure,
  };

  auto operator<=>(const Stop&) const = default;
  int64_t LastEvent() const { return phase == Phase::kBefore ? event_id - 1 : event_id; }

  int64_t event_id = 0;
  Phase phase = Phase::kBefore;
  size_t failure = 0;  // Its index.
};

// Where one call stands.
struct Moment {
  enum class Kind : uint8_t { kEntry, kStatement, kAfterCall, kRaise, kFailure, kUnderWay };

  Stop stop;
  trace::Frame frame;
  Kind kind = Kind::kUnderWay;
  trace::OptionalInt line = {};
};

class Stepper {
 public:
  // It stays within `range`. Of the failures, those with a frame are stops.
  Stepper(Recording& recording, const Statements& statements, lang::EventRange range,
          std::vector<trace::Failure> failures);

  const lang::EventRange& range() const { return range_; }
  const std::vector<trace::Failure>& failures() const { return failures_; }
  const std::vector<Stop>& failure_stops() const { return failure_stops_; }
  const BranchOutline* OutlineOf(int64_t code_id) const;

  std::optional<Moment> At(const Stop& stop);
  // Nothing if the thread was in no traced call then.
  std::optional<Moment> OfThread(int64_t thread_id, const Stop& now);
  std::optional<Moment> CallerOf(const Moment& callee);

  // Each gives nothing at the end of the range.
  std::optional<Stop> Over(const Moment& from);
  std::optional<Stop> Out(const Moment& from);
  std::optional<Stop> Back(const Moment& from);
  // The very next and the very last, on one thread or on any.
  std::optional<Stop> After(const Stop& from, trace::OptionalInt thread_id);
  std::optional<Stop> Before(const Stop& from, trace::OptionalInt thread_id);

  bool HasStatements(const trace::Frame& frame);
  bool IsOpen(const trace::Frame& frame, const Stop& now);
  // The line of the statement that the frame was at, just after an event.
  trace::OptionalInt LineOfStatement(const trace::Frame& frame, int64_t after_event);
  // The first row of the frame's own after an event.
  std::optional<trace::Event> RowAfter(const trace::Frame& frame, int64_t after_event);

 private:
  enum class Direction : uint8_t { kForwards, kBackwards };

  std::vector<Stop> StopsOf(const trace::Event& event);
  std::optional<Stop> NearestOf(std::vector<Stop> stops, const Stop& from, Direction direction);
  std::optional<Stop> Within(const trace::Frame& frame, const Stop& from, Direction direction);
  std::optional<Stop> OnThread(const Stop& from, trace::OptionalInt thread_id, Direction direction);
  trace::OptionalInt JumpAfter(const trace::Event& row);
  trace::OptionalInt LineOfReturn(const trace::Frame& frame);
  trace::OptionalInt LineOfCall(int64_t call_event_id);

  Recording& recording_;
  trace::Reader& reader_;
  const Statements& statements_;
  const lang::EventRange range_;
  const std::map<int64_t, BranchOutline> outlines_;
  std::vector<trace::Failure> failures_;
  std::vector<Stop> failure_stops_;
};

}  // namespace sensorium::query
