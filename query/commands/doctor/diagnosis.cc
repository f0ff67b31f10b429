#include "query/commands/doctor/diagnosis.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "query/model/live/process_state.h"
#include "query/model/program_output.h"
#include "query/model/thread_waits.h"

namespace sensorium::query {
namespace {

using trace::Failure;
using Kind = Failure::Kind;

constexpr int64_t kEventsSearchedForRaises = 200'000;
constexpr size_t kOutputLinesAsClues = 2;
constexpr size_t kSuspectsWithCalls = 8;

bool IsOnlyAnOutcome(const Failure& failure) {
  return failure.kind == Kind::kExit || failure.kind == Kind::kVerdict;
}

Clues GatherClues(const Diagnosis& found) {
  const Failure& failure = found.test.failure;
  Clues clues;
  if (failure.kind == Kind::kSnapshot) return clues;
  if (failure.kind == Kind::kAssertion) {
    // What follows a blank line is detail, which names the values that were right too.
    clues.AddText(failure.text.substr(0, failure.text.find("\n\n")));
  } else if (!IsOnlyAnOutcome(failure) && found.sanitizer_report.empty()) {
    // Last words before a crash are about it. Those before a plain exit may be about anything.
    const std::span lines(found.last_output);
    for (const std::string& line : lines.last(std::min(lines.size(), kOutputLinesAsClues)))
      clues.AddText(line);
  }
  if (found.raise && found.raise->origin.payload.exception) {
    clues.AddText(found.raise->origin.payload.exception->message.value_or(""));
  }
  return clues;
}

class Examination {
 public:
  Examination(Recording& recording, const FailedTest& test, size_t most)
      : recording_(recording),
        reader_(recording.reader()),
        output_(recording),
        most_(most),
        found_{test} {}

  Diagnosis Run() && {
    found_.raise = RaiseBehind(recording_, failure());
    ReadStacks();
    FrameWindow(failure());
    const bool has_counts = reader_.CountsAllCalls();
    if (has_counts && !found_.test.task && IsOnlyAnOutcome(failure())) {
      const bool has_cases = !recording_.outline().tasks().empty();
      found_.unknown = has_cases ? Diagnosis::Unknown::kCase : Diagnosis::Unknown::kMoment;
    }
    ReadOutput();
    if (found_.unknown == Diagnosis::Unknown::kCase) return std::move(found_);
    LeaveOut(found_.stack);
    for (const ThreadStack& thread : found_.other_threads) LeaveOut(thread.stack);
    ReadDropped();
    const trace::Task* task = recording_.outline().FindTask(found_.window.task_id);
    if (has_counts && (task != nullptr || IsStoppedFromOutside()))
      found_.highlights = FindHighlights(recording_, task);
    return std::move(found_);
  }

 private:
  const Failure& failure() const { return found_.test.failure; }

  bool IsStoppedFromOutside() const {
    return failure().kind == Kind::kKilled || failure().kind == Kind::kSnapshot;
  }

  void LeaveOut(const std::vector<StackFrame>& stack) {
    for (const StackFrame& frame : stack)
      found_.window.shown_elsewhere.insert(frame.activation.frame.id);
  }

  void ReadStacks() {
    const std::optional<trace::Task>& task = found_.test.task;
    if (failure().thread_id != (task ? task->thread_id : recording_.MainThread()))
      found_.thread = recording_.outline().ThreadOf(failure().thread_id).name;
    // At std::terminate nothing need have been unwound, and the failure's own stack is the fuller.
    const trace::Event thrown = found_.raise ? found_.raise->origin : trace::Event();
    if (thrown.frame_id && thrown.frame_id != failure().frame_id) {
      found_.stack = ReadStack(recording_, *thrown.frame_id, thrown.line, 0);
      found_.stack_is_of_raise = true;
    } else if (failure().frame_id) {
      found_.stack = StackAt(recording_, failure());
    }
    if (!IsStoppedFromOutside()) return;
    if (const auto wait = WaitOf(recording_, failure().thread_id))
      found_.wait = recording_.outline().ThreadOf(failure().thread_id).name + " " + *wait;
    std::vector<Failure> others = recording_.outline().failures();
    for (const auto& [thread, place] : PlacesOfThreads(recording_)) others.push_back(place);
    for (const Failure& other : others) {
      if (other.kind == failure().kind && other.thread_id != failure().thread_id &&
          other.frame_id) {
        found_.other_threads.push_back({recording_.outline().ThreadOf(other.thread_id).name,
                                        StackAt(recording_, other),
                                        WaitOf(recording_, other.thread_id)});
      }
    }
  }

  // From the start of the test case, or else from the end of the one before, up to the moment.
  void FrameWindow(const Failure& moment) {
    Window& window = found_.window;
    window = {.last_event_id = moment.after_event_id,
              .thread_id = moment.thread_id,
              .task_id = moment.task_id};
    if (const auto test = reader_.FindFrame(found_.test.frame_id)) {
      window.test_frame_id = test->id;
      window.first_event_id = test->call_event_id;
      return;
    }
    window.test_frame_id = TestFrameAt(recording_, moment);
    if (const trace::Task* task = recording_.outline().FindTask(moment.task_id)) {
      window.first_event_id =
          std::min(moment.after_event_id + 1, EventsOf(recording_.outline(), *task).first);
      return;
    }
    for (const trace::Segment& segment : recording_.outline().segments()) {
      if (const int64_t end = segment.last_event_id.value_or(0);
          segment.task_id && end <= moment.after_event_id) {
        window.first_event_id = std::max(window.first_event_id, end + 1);
      }
    }
  }

  void ReadOutput() {
    found_.leaks = FindLeaks(recording_, found_.test);
    if (failure().kind == Kind::kFatal && absl::StrContains(failure().text, "Sanitizer")) {
      found_.sanitizer_report = output_.SanitizerReport();
    }
    found_.last_output = output_.Before(failure(), std::max<size_t>(most_ / 3, 2));
  }

  void NoteIfFirstRaise(const lang::Raise& raise) {
    if (!found_.raise || found_.first_raise) return;
    const trace::Event& last = found_.raise->origin;
    const std::optional<trace::Exception>& exception = raise.origin.payload.exception;
    if (raise.origin.id >= last.id || !exception || !last.payload.exception ||
        exception->serial != last.payload.exception->serial) {
      return;
    }
    found_.first_raise = raise;
    if (raise.origin.thread_id != last.thread_id)
      found_.first_raise_thread = recording_.outline().ThreadOf(raise.origin.thread_id).name;
  }

  void ReadDropped() {
    using lang::Disposition;
    const auto capability = recording_.language().raise_rules().capability;
    if (capability && !recording_.language().Can(recording_.meta(), *capability)) return;
    const Window& window = found_.window;
    const lang::EventRange range = {
        std::max(window.first_event_id, window.last_event_id - kEventsSearchedForRaises),
        window.last_event_id};
    RaiseGroups shapes;
    recording_.language().VisitRaises(
        reader_, recording_.outline(), range, [&](const lang::Raise& raise) {
          const Disposition disposition = raise.verdict.disposition;
          if (disposition == Disposition::kReRaised) NoteIfFirstRaise(raise);
          const bool is_the_failure = disposition == Disposition::kUncaught ||
                                      (found_.raise && found_.raise->origin.id == raise.origin.id);
          if (is_the_failure || disposition == Disposition::kReRaised || raise.verdict.is_expected)
            return;
          shapes.Add(recording_, raise).first = raise;  // The newest of a shape stands for it.
        });
    found_.dropped = std::move(shapes).Take();
    std::ranges::sort(found_.dropped, {}, [](const RaiseGroup& shape) {
      return std::pair(shape.first.verdict.disposition != Disposition::kSwallowed,
                       -shape.first.origin.id);
    });
  }

  Recording& recording_;
  trace::Reader& reader_;
  const ProgramOutput output_;
  size_t most_;
  Diagnosis found_;
};

}  // namespace

Diagnosis Diagnose(Recording& recording, const FailedTest& test, size_t most) {
  return Examination(recording, test, most).Run();
}

void AddLeadUp(Recording& recording, const std::vector<ShownSuspect>& suspects, size_t most,
               Diagnosis& found) {
  if (found.unknown == Diagnosis::Unknown::kCase) return;
  SuspectRanks ranks;
  for (int rank = 0; const ShownSuspect& shown : suspects | std::views::take(kSuspectsWithCalls)) {
    for (const int64_t code_id : shown.code_ids) ranks.emplace(code_id, rank);
    ++rank;
  }
  found.lead_up = TraceLeadUp(recording, found.window, GatherClues(found), ranks, most);
}

}  // namespace sensorium::query
