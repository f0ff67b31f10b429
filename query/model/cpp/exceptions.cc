// A raise owns the rows of its serial up to that serial's next raise. To call it swallowed is to
// accuse the handler, so every doubt, and every way out that the trace cannot exclude, makes it
// ambiguous instead.

#include <algorithm>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/model/cpp/raises.h"
#include "query/model/tables/scans.h"

namespace sensorium::lang {
namespace {

using trace::ClosedBy;
using trace::Event;
using trace::EventKind;
using trace::Frame;
using trace::OptionalInt;

OptionalInt SerialOf(const Event& event) {
  return event.payload.exception ? event.payload.exception->serial : std::nullopt;
}

bool IsCaughtSignal(const Event& event) { return event.payload.how == "caught"; }

bool IsFatal(const Event& event) {
  const std::optional<trace::Exception>& exception = event.payload.exception;
  return exception && !IsCaughtSignal(event) &&
         (exception->kind == "signal" || exception->kind == "sanitizer");
}

// `test` at the start of a word, as in `tests/a.cc`, `run_test` and `ValueTest`, but not `latest`.
bool SaysTest(const std::string& name) {
  for (size_t at = name.find("test"); at != std::string::npos; at = name.find("test", at + 1)) {
    if (at == 0 || !absl::ascii_isalpha(name[at - 1])) return true;
  }
  return absl::StrContains(name, "Test");
}

// What is held of each RAISE and HANDLED row.
struct Row {
  int64_t id = 0;
  int64_t serial = 0;
  int32_t thread_id = 0;
  bool has_serial = false;
  bool is_raise = false;
};

class ExceptionVerdicts {
 public:
  ExceptionVerdicts(trace::Reader& reader, const trace::Outline& outline, EventRange range)
      : reader_(reader), outline_(outline), last_event_id_(range.last) {
    // The index holds the ids, so rows from before the range are never read.
    auto rows = query::EventScan::Of(
        reader, absl::StrCat("INDEXED BY idx_events_inner WHERE ", trace::kInnerEventCondition,
                             " AND +id BETWEEN ", range.first, " AND ", range.horizon,
                             " AND kind IN ('RAISE', 'HANDLED')"));
    while (rows.Next()) {
      const Event event = rows.Read();
      rows_.push_back({event.id, SerialOf(event).value_or(0), static_cast<int32_t>(event.thread_id),
                       SerialOf(event).has_value(), event.kind == EventKind::kRaise});
      if (IsFatal(event) && (!ending_ || ending_->id < event.id)) ending_ = event;
    }
    std::ranges::sort(rows_, {}, &Row::id);
    by_serial_.reserve(rows_.size());
    for (const Row& row : rows_) {
      if (row.has_serial) by_serial_.push_back(&row);
    }
    std::ranges::sort(by_serial_, {},
                      [](const Row* row) { return std::pair(row->serial, row->id); });
  }

  std::optional<Raise> Next() {
    while (next_ < rows_.size() && rows_[next_].id <= last_event_id_) {
      const Row& row = rows_[next_++];
      if (!row.is_raise) continue;
      const Event event = EventOf(row);
      if (!IsAbortOfTerminate(event))
        return Raise{event, PlaceOf(reader_, event).qualname, VerdictOn(event)};
    }
    return std::nullopt;
  }

 private:
  Event EventOf(const Row& row) { return reader_.FindEvent(row.id).value_or(Event()); }

  // In order.
  std::span<const Row* const> RowsOf(int64_t serial) const {
    return std::ranges::equal_range(by_serial_, serial, {}, &Row::serial);
  }

  // The abort that follows std::terminate is part of the exception's story.
  bool IsAbortOfTerminate(const Event& raise) const {
    const std::optional<trace::Exception>& signal = raise.payload.exception;
    return IsFatal(raise) && signal && signal->cause && !RowsOf(*signal->cause).empty();
  }

  // The last handler that a raise owns, and the raise that comes after it.
  std::pair<const Row*, const Row*> HandlerAndNextRaise(int64_t serial, int64_t raise_id) const {
    const std::span<const Row* const> rows = RowsOf(serial);
    const Row* handled = nullptr;
    for (auto row = std::ranges::upper_bound(rows, raise_id, {}, &Row::id); row != rows.end();
         ++row) {
      if ((*row)->is_raise) return {handled, *row};
      handled = *row;
    }
    return {handled, nullptr};
  }

  Verdict VerdictOn(const Event& raise) {
    if (IsFatal(raise)) return {Disposition::kUncaught, "fatal", {}, "it ended the process"};
    if (IsCaughtSignal(raise)) {
      return Ambiguous("signal handler", {}, "the program's handler took it, and left by longjmp");
    }
    const OptionalInt serial = SerialOf(raise);
    if (!serial) return Ambiguous("no identity", {}, "the thrown object was not identified");
    const auto [handled, next_raise] = HandlerAndNextRaise(*serial, raise.id);
    if (next_raise != nullptr) {
      return {Disposition::kReRaised, "rethrow", PlaceOf(reader_, EventOf(*next_raise)),
              "the same object is thrown again"};
    }
    if (uncaught_ && uncaught_->serial == serial) {
      return {
          Disposition::kUncaught,
          "terminate",
          {},
          absl::StrCat("it reached std::terminate",
                       ending_ && ending_->payload.exception
                           ? absl::StrCat(", which ended the process with ",
                                          ending_->payload.exception->type, " at e", ending_->id)
                           : "")};
    }
    return handled != nullptr ? VerdictOnHandler(raise, EventOf(*handled))
                              : VerdictWithoutHandler(raise);
  }

  Verdict VerdictWithoutHandler(const Event& raise) {
    std::optional<Frame> outermost;
    std::optional<Frame> frame = reader_.FindFrame(raise.frame_id);
    while (frame && frame->unwound_by && frame->unwound_by->serial == SerialOf(raise)) {
      outermost = frame;
      frame = IsTopOfCase(*frame) ? std::nullopt : reader_.FindFrame(frame->parent_id);
    }
    const std::optional<Place> at = frame ? std::optional(PlaceOf(reader_, *frame)) : std::nullopt;
    if (reader_.meta().incomplete && (!frame || frame->closed_by == ClosedBy::kOpen)) {
      return Ambiguous("trace stops first", at, "the recording ends before any handler is seen");
    }
    if (MayLackRaises(raise)) {
      return Ambiguous("not stored", at,
                       "its handler may be among the catches that were not stored");
    }
    if (!frame && outermost) {
      Verdict verdict = {Disposition::kPropagated, "left traced code", PlaceOf(reader_, *outermost),
                         "it left this root frame, and no traced handler took it"};
      verdict.reported_after = FailedAssertionIn(raise.thread_id, raise.id,
                                                 AfterTidying(LastEventOf(*outermost), *outermost));
      if (verdict.reported_after) verdict.evidence += "; the test framework reported a failure";
      return verdict;
    }
    if (frame && frame->closed_by != ClosedBy::kReturn && !outermost && !frame->unwound_by) {
      return Ambiguous("trace stops first", at,
                       "no handler is on record, and the frame never ended");
    }
    return Ambiguous("untraced catcher", at,
                     "no traced handler took it, yet it did not leave this frame");
  }

  Verdict VerdictOnHandler(const Event& raise, const Event& handled) {
    const Place at = PlaceOf(reader_, handled);
    const std::string& handler = handled.payload.handler;
    const std::optional<Frame> frame = reader_.FindFrame(handled.frame_id);
    if (!frame) return Ambiguous("no frame", at, "the handler's frame was not stored");
    if (handler == "test_framework") {
      Verdict verdict =
          Ambiguous("test framework", at, "caught by an assertion macro, which judges it");
      verdict.reported_after = ReportOfMacro(handled, *frame);
      verdict.is_expected = !verdict.reported_after;
      return verdict;
    }
    if (handled.payload.left_by) return VerdictOnClauseLeft(handled, *handled.payload.left_by);
    if (std::optional<Verdict> cut_short = TerminatedInHandler(handled, *frame)) return *cut_short;
    if (handled.payload.kept) {
      return Ambiguous("kept", at, "a std::exception_ptr holds it beyond the handler");
    }
    if (handler == "passes") {
      return Ambiguous("passed on", at,
                       "the handler hands the object, or a report of it, to other code");
    }
    if (frame->closed_by != ClosedBy::kReturn) {
      return Ambiguous(
          "no return", at,
          absl::StrCat("caught in f", frame->id, ", which ",
                       frame->unwound_by ? "was later ended by something else"
                                         : "had not returned when the recording ended"));
    }
    if (handler != "ignores" && handler != "reads") {
      return Ambiguous("handler unknown", at, "what this handler does with it was not recorded");
    }
    const int64_t end = frame->return_event_id.value_or(handled.id);
    if (std::optional<Verdict> acted_on = VerdictIfActedOn(raise, handled, *frame))
      return *acted_on;
    if (handler == "reads") {
      return Ambiguous("passed on", at, "the handler passes on what it read, or acts on it");
    }
    if (MayLackRaises(handled) && !RanStoredToItsEnd(handled, end)) {
      return Ambiguous("not stored", at, "a rethrow may be among the raises that were not stored");
    }
    return {Disposition::kSwallowed, handler, at,
            absl::StrCat("caught in f", frame->id,
                         ", which returned normally; the handler ignores the exception")};
  }

  // Tests, harnesses and `main` drop the object, yet act on the fact that it was thrown.
  std::optional<Verdict> VerdictIfActedOn(const Event& raise, const Event& handled,
                                          const Frame& frame) {
    const Place at = PlaceOf(reader_, handled);
    const bool reads = handled.payload.handler == "reads";
    const auto expected = [&](const char* reason, const char* evidence) {
      Verdict verdict = Ambiguous(reason, at, evidence);
      verdict.is_expected = true;
      return verdict;
    };
    if (raise.task_id && raise.task_id != handled.task_id) {
      return Ambiguous("reported", at, "it ended a test case, and the harness caught it");
    }
    if (FailedAssertionIn(handled.thread_id, handled.id, LastEventOf(frame) - 1)) {
      return Ambiguous("reported", at,
                       "an assertion failed between the catch and the frame's return");
    }
    if (reads && at.qualname == "main" && ReturnedNonZero(frame)) {
      return Ambiguous("reported", at, "main reads it, and then returns a failing status");
    }
    if (reads && IsTopOfCase(frame)) {
      return expected("examined", "the test itself catches and reads it, as it would to check it");
    }
    // A `catch` written out by hand comes after its `try` block; a macro's is on its first line.
    if (IsTestCode(frame) && handled.line && LineIn(frame, raise) >= handled.line) {
      return expected(
          "provoked",
          "one statement of a test causes and catches it, as a macro that expects a throw does");
    }
    if (reader_.meta().IsMarkedFailed() && EndedATest(frame, raise)) {
      return Ambiguous("reported", at, "it ended a test function, and the process failed");
    }
    return std::nullopt;
  }

  Verdict VerdictOnClauseLeft(const Event& handled, int64_t serial) {
    const Place at = PlaceOf(reader_, handled);
    if (serial == SerialOf(handled)) {
      return Ambiguous("not stored", at,
                       "the handler threw it again, and that raise was not stored");
    }
    for (const Row* row : RowsOf(serial)) {
      if (!row->is_raise || row->id < handled.id) continue;
      Verdict verdict =
          Ambiguous("translated", at, absl::StrCat("in its place e", row->id, " throws"));
      verdict.successor = EventOf(*row).payload.exception;
      return verdict;
    }
    return Ambiguous("translated", at, "the handler threw another, whose raise was not stored");
  }

  // std::terminate unwinds nothing, so no clause is seen to be left. Only the lines say that the
  // fatal throw may have come from this one.
  std::optional<Verdict> TerminatedInHandler(const Event& handled, const Frame& frame) {
    if (!frame.unwound_by || !frame.unwound_by->cause) return std::nullopt;
    const auto next = std::find_if(
        std::ranges::upper_bound(rows_, handled.id, {}, &Row::id), rows_.end(),
        [&](const Row& row) { return row.is_raise && row.thread_id == handled.thread_id; });
    if (next == rows_.end() || !next->has_serial || frame.unwound_by->cause != next->serial)
      return std::nullopt;
    const Event thrown = EventOf(*next);
    const OptionalInt line = LineIn(frame, thrown);
    if (line && line < handled.line) return std::nullopt;
    Verdict verdict = Ambiguous("perhaps translated", PlaceOf(reader_, handled),
                                absl::StrCat("in or after the handler, e", thrown.id, " throws"));
    verdict.successor = thrown.payload.exception;
    return verdict;
  }

  bool ReturnedNonZero(const Frame& frame) {
    const std::optional<Event> returned = reader_.FindEvent(frame.return_event_id);
    return returned && returned->payload.result &&
           returned->payload.result->kind == trace::Value::Kind::kNumber &&
           returned->payload.result->text != "0";
  }

  bool IsTestCode(const Frame& frame) {
    const trace::Code& code = reader_.CodeOf(frame.code_id);
    return SaysTest(code.qualname) ||
           (!root_.empty() && code.file.starts_with(root_) &&
            SaysTest(code.file.substr(root_.size()))) ||
           IsTopOfCase(frame);
  }

  // The call by `frame` out of which a throw came.
  std::optional<Event> CallThatThrew(const Frame& frame, const Event& thrown) {
    trace::Statement& callee = reader_.Cached(
        "SELECT call_event_id FROM frames WHERE parent_id = ? AND id <= ? ORDER BY id DESC LIMIT "
        "1");
    return thrown.frame_id != frame.id && callee.With(frame.id, thrown.frame_id).Step()
               ? reader_.FindEvent(callee.Int(0))
               : std::nullopt;
  }

  bool EndedATest(const Frame& catcher, const Event& thrown) {
    const std::optional<Event> call = CallThatThrew(catcher, thrown);
    if (!call || !call->code_id || IsTopOfCase(catcher)) return false;
    return SaysTest(reader_.CodeOf(*call->code_id).qualname) && call->payload.bindings.size() <= 1;
  }

  // The line of `frame` from which a throw came, itself or through calls.
  OptionalInt LineIn(const Frame& frame, const Event& thrown) {
    if (thrown.frame_id == frame.id) return thrown.line;
    const std::optional<Event> call = CallThatThrew(frame, thrown);
    return call ? call->payload.call_line : std::nullopt;
  }

  bool IsTopOfCase(const Frame& frame) {
    const trace::Segment* segment = outline_.SegmentAt(frame.thread_id, frame.call_event_id);
    return segment != nullptr && outline_.OwnerOf(*segment) != nullptr &&
           reader_.Find<trace::RootRow>(frame.id);
  }

  int64_t LastEventOf(const Frame& frame) {
    if (frame.return_event_id) return *frame.return_event_id;
    const auto end = reader_.Find<trace::FrameEndRow>(frame.id);
    return end ? end->last_event_id : reader_.EventCount();
  }

  // Between a catch and its report, a framework may read the exception's message and destroy it or
  // a fixture. Returns the last event of such calls directly after `event_id`, or else that one.
  int64_t AfterTidying(int64_t event_id, const Frame& near) {
    for (;;) {
      const std::optional<Frame> next = reader_.FindFrame(reader_.FirstFrameFrom(event_id + 1));
      if (!next || next->call_event_id != event_id + 1 || next->thread_id != near.thread_id ||
          !next->return_event_id) {
        return event_id;
      }
      const std::string& name = reader_.CodeOf(next->code_id).qualname;
      if (!name.ends_with("::what") && !absl::StrContains(name, "::~")) return event_id;
      event_id = *next->return_event_id;
    }
  }

  // The macro that caught an exception reports from its own line. A later check does not.
  OptionalInt ReportOfMacro(const Event& handled, const Frame& frame) {
    trace::Statement& report = reader_.Cached(
        "SELECT after_event_id FROM cpp_failure_frames CROSS JOIN cpp_failures f ON f.id = "
        "failure_id"
        " WHERE cpp_failure_frames.frame_id = ? AND cpp_failure_frames.line = ?"
        " AND kind = 'assertion' AND after_event_id BETWEEN ? AND ?");
    return report.With(frame.id, handled.line, handled.id, AfterTidying(handled.id, frame)).Step()
               ? OptionalInt(report.Int(0))
               : std::nullopt;
  }

  // The first of these events that a failed assertion follows.
  OptionalInt FailedAssertionIn(int64_t thread_id, int64_t first, int64_t last) const {
    const std::vector<trace::Failure>& all = outline_.failures();
    for (auto failure = std::ranges::lower_bound(all, first, {}, &trace::Failure::after_event_id);
         failure != all.end() && failure->after_event_id <= last; ++failure) {
      if (failure->kind == trace::Failure::Kind::kAssertion && failure->thread_id == thread_id)
        return failure->after_event_id;
    }
    return std::nullopt;
  }

  // Raises are lost only among calls that were counted and not stored.
  bool MayLackRaises(const Event& near) const {
    if (lost_calls_) return true;
    if (!lost_raises_) return false;
    const trace::Segment* segment = outline_.SegmentAt(near.thread_id, near.id);
    return segment == nullptr || segment->stored_calls < segment->calls;
  }

  bool RanStoredToItsEnd(const Event& handled, int64_t return_event_id) {
    const std::optional<Event> returned = reader_.FindEvent(return_event_id);
    if (!returned || returned->payload.untimed || handled.payload.untimed) return false;
    if (!gaps_) {
      gaps_.emplace();
      for (const trace::GapRow& gap : reader_.Gaps({})) gaps_->insert(gap.after_event_id);
    }
    const auto gap = gaps_->lower_bound(handled.id);
    return gap == gaps_->end() || *gap >= return_event_id;
  }

  trace::Reader& reader_;
  const trace::Outline& outline_;
  std::string root_ = reader_.meta().root.value_or("");
  int64_t last_event_id_;
  std::deque<Row> rows_;
  std::vector<const Row*> by_serial_;
  size_t next_ = 0;
  std::optional<Event> ending_;
  const bool lost_calls_ = reader_.meta().HasLoss(trace::Loss::kCallsWithoutRoom);
  const bool lost_raises_ = reader_.meta().HasLoss(trace::Loss::kRaisesNotStored);
  const std::optional<trace::Exception> uncaught_ = reader_.meta().Uncaught();
  std::optional<std::set<int64_t>> gaps_;  // The events that they follow.
};

}  // namespace

NextRaise JudgeCppExceptions(trace::Reader& reader, const trace::Outline& outline,
                             EventRange range) {
  return [judge = std::make_shared<ExceptionVerdicts>(reader, outline, range)] {
    return judge->Next();
  };
}

}  // namespace sensorium::lang
