// Each stop hangs on one event. A statement's row is written once it has run, so the stop before a
// statement is the one after the frame's previous row, or after its CALL; its line is found by
// looking ahead. A function without statements stops at its entry and before each call it makes.
//
// Stepping over and out goes by the indexes on a frame's rows and children, so it takes as long for
// a call of a million events as for one of two.
#include "query/model/replay/stepper.h"

#include <algorithm>
#include <utility>

#include "query/model/activation.h"
#include "query/model/stack.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

using trace::EventKind;
using Phase = Stop::Phase;

Stepper::Stepper(Recording& recording, const Statements& statements, lang::EventRange range,
                 std::vector<trace::Failure> failures)
    : recording_(recording),
      reader_(recording.reader()),
      statements_(statements),
      range_(range),
      outlines_(ReadBranchOutlines(recording)),
      failures_(std::move(failures)) {
  std::erase_if(failures_, [](const trace::Failure& failure) { return !failure.frame_id; });
  std::ranges::sort(failures_, {}, [](const trace::Failure& failure) {
    return std::pair(failure.after_event_id, failure.id);
  });
  for (size_t index = 0; index < failures_.size(); ++index)
    failure_stops_.push_back({failures_[index].after_event_id, Phase::kFailure, index});
}

const BranchOutline* Stepper::OutlineOf(int64_t code_id) const {
  const auto found = outlines_.find(code_id);
  return found == outlines_.end() ? nullptr : &found->second;
}

bool Stepper::HasStatements(const trace::Frame& frame) {
  const bool may_have = statements_.IsFocused(frame.code_id) || !reader_.has_cpp_tables();
  if (!may_have || HasLineRows(reader_, frame.id)) return may_have;
  const std::optional<trace::Event> end = reader_.FindEvent(frame.return_event_id);
  return end && end->payload.site;
}

bool Stepper::IsOpen(const trace::Frame& frame, const Stop& now) {
  if (frame.call_event_id > now.LastEvent()) return false;
  if (frame.return_event_id) return *frame.return_event_id > now.LastEvent();
  return frame.closed_by == trace::ClosedBy::kOpen ||
         LoadActivation(reader_, frame).last_event_id.value_or(INT64_MAX) >= now.LastEvent();
}

std::optional<trace::Event> Stepper::RowAfter(const trace::Frame& frame, int64_t after_event) {
  EventScan rows(reader_, {.first_id = after_event + 1, .inside_frame = frame.id});
  return rows.Next() ? std::optional(rows.Read()) : std::nullopt;
}

trace::OptionalInt Stepper::LineOfCall(int64_t call_event_id) {
  const std::optional<trace::Event> call = reader_.FindEvent(call_event_id);
  return call && !call->payload.indirect ? call->payload.call_line : std::nullopt;
}

// Without a `return` statement it is that of the closing brace.
trace::OptionalInt Stepper::LineOfReturn(const trace::Frame& frame) {
  const std::optional<trace::Event> end = reader_.FindEvent(frame.return_event_id);
  if (!end) return std::nullopt;
  if (const SourceStatement* statement = statements_.Find(end->payload.site))
    return statement->line;
  const BranchOutline* outline = OutlineOf(frame.code_id);
  return outline != nullptr && outline->last_line > 0 ? outline->last_line : end->line;
}

trace::OptionalInt Stepper::LineOfStatement(const trace::Frame& frame, int64_t after_event) {
  const std::optional<trace::Event> next = RowAfter(frame, after_event);
  if (next && next->kind != EventKind::kHandled) return next->line;
  if (!next && frame.return_event_id) return LineOfReturn(frame);
  // It never completed.
  FrameScan callee(
      reader_,
      {.parent_id = frame.id, .first_id = reader_.FirstFrameFrom(after_event + 1), .most = 1});
  if (callee.Next() && (!next || callee.call_event_id() < next->id))
    return LineOfCall(callee.call_event_id());
  return next ? next->line : LoadActivation(reader_, frame).line_reached;
}

trace::OptionalInt Stepper::JumpAfter(const trace::Event& row) {
  const BranchOutline* outline = OutlineOf(row.code_id.value_or(0));
  const std::optional<trace::Frame> frame = reader_.FindFrame(row.frame_id);
  if (outline == nullptr || !frame) return std::nullopt;
  const std::optional<trace::Event> next = RowAfter(*frame, row.id);
  if (next && (next->kind != EventKind::kLine || next->payload.after_gap)) return std::nullopt;
  const trace::OptionalInt next_line = next ? next->line : LineOfReturn(*frame);
  if (!next_line) return std::nullopt;
  return outline->JumpBetween(row.line.value_or(0), row.payload.condition, *next_line);
}

std::vector<Stop> Stepper::StopsOf(const trace::Event& event) {
  const Stop before = {event.id, Phase::kBefore};
  const Stop after = {event.id, Phase::kAfter};
  const std::optional<trace::Frame> frame = FrameOfEvent(reader_, event);
  if (!frame) return {};
  const std::optional<trace::Frame> caller = reader_.FindFrame(frame->parent_id);
  switch (event.kind) {
    case EventKind::kCall:
      if (caller && !event.payload.indirect && !HasStatements(*caller)) return {before, after};
      return {after};
    case EventKind::kReturn:
      return caller && IsOpen(*caller, after) ? std::vector{after} : std::vector<Stop>();
    case EventKind::kRaise:
      // A fatal one is the failure itself.
      return event.payload.how == "fatal" ? std::vector<Stop>() : std::vector{before};
    case EventKind::kLine:
      if (JumpAfter(event)) return {{event.id, Phase::kJump}, after};
      return {after};
    case EventKind::kHandled:
    case EventKind::kResume:
      return {after};
    case EventKind::kYield:
      break;
  }
  return {};
}

std::optional<Moment> Stepper::At(const Stop& stop) {
  if (stop.phase == Phase::kFailure) {
    const std::vector<StackFrame> stack = StackAt(recording_, failures_.at(stop.failure));
    if (stack.empty()) return std::nullopt;
    return Moment{stop, stack.front().activation.frame, Moment::Kind::kFailure, stack.front().line};
  }
  const std::optional<trace::Event> event = reader_.FindEvent(stop.event_id);
  const std::optional<trace::Frame> frame = event ? FrameOfEvent(reader_, *event) : std::nullopt;
  if (!event || !frame) return std::nullopt;
  Moment moment = {stop, *frame, Moment::Kind::kStatement, event->line};
  const bool is_call = event->kind == EventKind::kCall;
  if (event->kind == EventKind::kReturn || (is_call && stop.phase == Phase::kBefore)) {
    std::optional<Moment> caller = CallerOf(moment);
    if (caller && !is_call) caller->kind = Moment::Kind::kAfterCall;
    return caller;
  }
  if (event->kind == EventKind::kRaise) {
    moment.kind = Moment::Kind::kRaise;
  } else if (stop.phase == Phase::kJump) {
    moment.line = JumpAfter(*event);
  } else if (HasStatements(*frame)) {
    moment.line = LineOfStatement(*frame, event->id);
  } else if (is_call) {
    moment.kind = Moment::Kind::kEntry;
    moment.line = reader_.CodeOf(frame->code_id).first_line;
  } else {
    moment.kind = Moment::Kind::kUnderWay;
  }
  return moment;
}

// What first called a coroutine may have ended long ago.
std::optional<Moment> Stepper::CallerOf(const Moment& callee) {
  const std::optional<trace::Frame> frame = reader_.FindFrame(callee.frame.parent_id);
  if (!frame || frame->id >= callee.frame.id || !IsOpen(*frame, callee.stop)) return std::nullopt;
  return Moment{callee.stop, *frame, Moment::Kind::kUnderWay,
                LineOfCall(callee.frame.call_event_id)};
}

std::optional<Moment> Stepper::OfThread(int64_t thread_id, const Stop& now) {
  lang::EventRange own = {reader_.CountsAllCalls() ? INT64_MAX : 0, now.LastEvent()};
  for (const trace::Segment& segment : recording_.outline().segments()) {
    if (segment.thread_id != thread_id ||
        segment.first_event_id.value_or(INT64_MAX) > now.LastEvent())
      continue;
    own = {segment.first_event_id.value_or(0),
           std::min(segment.last_event_id.value_or(0), now.LastEvent())};
  }
  EventScan last(
      reader_,
      {.first_id = own.first, .last_id = own.last, .thread_id = thread_id, .newest_first = true});
  if (!last.Next()) return std::nullopt;
  const trace::Event event = last.Read();
  std::optional<trace::Frame> frame = FrameOfEvent(reader_, event);
  trace::OptionalInt line = event.line;
  while (frame && !IsOpen(*frame, now)) {
    line = LineOfCall(frame->call_event_id);
    frame = frame->parent_id < frame->id ? reader_.FindFrame(frame->parent_id) : std::nullopt;
  }
  if (!frame) return std::nullopt;
  if (frame->closed_by == trace::ClosedBy::kOpen && !Within(*frame, now, Direction::kForwards)) {
    line = LoadActivation(reader_, *frame).line_reached;
  } else if (HasStatements(*frame)) {
    line = LineOfStatement(*frame, now.LastEvent());
  }
  return Moment{now, *frame, Moment::Kind::kUnderWay, line};
}

std::optional<Stop> Stepper::NearestOf(std::vector<Stop> stops, const Stop& from,
                                       Direction direction) {
  const bool is_forwards = direction == Direction::kForwards;
  std::erase_if(stops, [&](const Stop& stop) {
    return (is_forwards ? stop <= from : stop >= from) || stop.event_id < range_.first ||
           stop.event_id > range_.last;
  });
  if (stops.empty()) return std::nullopt;
  return is_forwards ? std::ranges::min(stops) : std::ranges::max(stops);
}

std::optional<Stop> Stepper::Within(const trace::Frame& frame, const Stop& from,
                                    Direction direction) {
  const bool is_back = direction == Direction::kBackwards;
  std::vector<Stop> stops = {{frame.call_event_id, Phase::kAfter}};
  for (const Stop& stop : failure_stops_) {
    if (failures_[stop.failure].frame_id == frame.id) stops.push_back(stop);
  }
  EventFilter own = {.inside_frame = frame.id, .newest_first = is_back};
  (is_back ? own.last_id : own.first_id) = from.event_id;
  std::optional<Stop> found;
  for (EventScan rows(reader_, own); !found && rows.Next();)
    found = NearestOf(StopsOf(rows.Read()), from, direction);
  if (found) stops.push_back(*found);
  if (!HasStatements(frame)) {
    FrameFilter callees = {.parent_id = frame.id, .newest_first = is_back, .most = 2};
    (is_back ? callees.last_id : callees.first_id) =
        is_back ? reader_.FirstFrameFrom(from.event_id + 1) - 1
                : reader_.FirstFrameFrom(from.event_id);
    for (FrameScan callee(reader_, callees); callee.Next();)
      stops.push_back({callee.call_event_id(), Phase::kBefore});
  }
  return NearestOf(std::move(stops), from, direction);
}

std::optional<Stop> Stepper::OnThread(const Stop& from, trace::OptionalInt thread_id,
                                      Direction direction) {
  const bool is_back = direction == Direction::kBackwards;
  std::optional<Stop> found;
  for (EventScan events(reader_,
                        {.first_id = is_back ? range_.first : std::max(from.event_id, range_.first),
                         .last_id = is_back ? std::min(from.event_id, range_.last) : range_.last,
                         .thread_id = thread_id,
                         .newest_first = is_back});
       !found && events.Next();) {
    found = NearestOf(StopsOf(events.Read()), from, direction);
  }
  std::vector<Stop> stops;
  if (found) stops.push_back(*found);
  for (const Stop& stop : failure_stops_) {
    if (!thread_id || failures_[stop.failure].thread_id == thread_id) stops.push_back(stop);
  }
  return NearestOf(std::move(stops), from, direction);
}

std::optional<Stop> Stepper::After(const Stop& from, trace::OptionalInt thread_id) {
  return OnThread(from, thread_id, Direction::kForwards);
}

std::optional<Stop> Stepper::Before(const Stop& from, trace::OptionalInt thread_id) {
  return OnThread(from, thread_id, Direction::kBackwards);
}

std::optional<Stop> Stepper::Over(const Moment& from) {
  const std::optional<Stop> own = Within(from.frame, from.stop, Direction::kForwards);
  return own ? own : Out(from);
}

std::optional<Stop> Stepper::Out(const Moment& from) {
  const trace::OptionalInt end = LoadActivation(reader_, from.frame).last_event_id;
  if (!end || from.frame.closed_by == trace::ClosedBy::kOpen) return std::nullopt;
  if (from.frame.return_event_id) return After({*end, Phase::kBefore}, from.frame.thread_id);
  // Destructors may run first, on the way to what catches it.
  const Stop left = std::max(from.stop, Stop{*end, Phase::kAfter});
  for (std::optional<Moment> caller = CallerOf(from); caller; caller = CallerOf(*caller)) {
    if (const auto stop = Within(caller->frame, left, Direction::kForwards)) return stop;
  }
  return After(left, from.frame.thread_id);
}

std::optional<Stop> Stepper::Back(const Moment& from) {
  if (const auto own = Within(from.frame, from.stop, Direction::kBackwards)) return own;
  const Stop entry = {from.frame.call_event_id, Phase::kAfter};
  const std::optional<Moment> caller = CallerOf(from);
  const std::optional<Stop> call =
      caller ? Within(caller->frame, entry, Direction::kBackwards) : std::nullopt;
  return call ? call : Before(std::min(entry, from.stop), from.frame.thread_id);
}

}  // namespace sensorium::query
