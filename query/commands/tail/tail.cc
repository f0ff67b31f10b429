// A stored run is read once. A running program is read through a series of looks, each a temporary
// trace of what is new, and each look is handed on as an instalment. A process may begin, end and
// be converted between two looks, so the store is asked for such runs at the end; `seen_` keeps any
// from being shown twice.

#include "query/commands/tail/tail.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/live/live_trace_source.h"

namespace sensorium::query {
namespace {

constexpr int64_t kAll = INT64_MAX;

// As `last` chooses.
trace::ResolvedRun MainRunOf(const std::vector<trace::InvocationMember>& members) {
  const trace::InvocationMember* main_run = &members.back();
  for (const trace::InvocationMember& member : members) {
    if (member.meta.IsMarkedFailed()) return member.run;
    if (!member.meta.parent_run) main_run = &member;
  }
  return main_run->run;
}

class Tailer {
 public:
  Tailer(const trace::Store& store, const TailRequest& request, TimeBound since, TimeBound until)
      : store_(store), request_(request), since_(since), until_(until) {}

  absl::StatusOr<TailAnswer> Answer() && {
    SENSORIUM_ASSIGN(const LiveOrStored asked,
                     FindLiveOrStored(store_, request_.run,
                                      request_.follow ? LiveTraceSource::Mode::kFollowing
                                                      : LiveTraceSource::Mode::kRunning));
    SENSORIUM_TRY(asked.live ? ReadLive(*asked.live) : ReadStored(asked.stored));
    answer_.status = has_shown_events_ ? ExitStatus::kYes : StatusOfEmptyAnswer(has_left_out_);
    return TakeInstalment();
  }

 private:
  absl::Status ReadStored(const trace::ResolvedRuns& stored) {
    const auto members = stored.invocation ? trace::MembersOf(store_, *stored.invocation)
                                           : std::vector<trace::InvocationMember>();
    return Read(members.empty() ? stored.runs.back() : MainRunOf(members), false, request_.limit);
  }

  absl::Status ReadLive(LiveTraceSource& live_source) {
    if (since_.event_id() || until_.event_id()) {
      return absl::InvalidArgumentError(
          "the events of a running program have no ids yet; give a time, such as 1.5s or -5s, or "
          "ask a trace from `cmake-sensorium snapshot`");
    }
    invocations_ = live_source.look().invocations;
    is_following_ = request_.follow;
    // What was converted before the first look is old, unless there is nothing else.
    const std::vector<trace::InvocationMember> converted = NewlyConverted();
    if (live_source.look().runs.empty()) {
      if (converted.empty()) answer_.idle_invocations = invocations_;
      has_left_out_ = converted.empty() && !request_.follow;
      if (!converted.empty()) SENSORIUM_TRY(Read(MainRunOf(converted), false, request_.limit));
    }
    for (int64_t most = request_.limit;; most = kAll) {
      const Look& look = live_source.look();
      seen_.insert(look.passed_over.begin(), look.passed_over.end());
      for (const trace::ResolvedRun& run : look.runs) {
        SENSORIUM_TRY(Read(run, true, most));
      }
      if (look.is_last || IsPastTheEnd()) break;
      if (!answer_.processes.empty() || !answer_.idle_invocations.empty())
        request_.on_instalment(TakeInstalment());
      SENSORIUM_TRY(live_source.Advance());
    }
    if (!request_.follow || live_source.is_abandoned() || IsPastTheEnd()) return absl::OkStatus();
    // These began, ended and were converted between two looks.
    for (const trace::InvocationMember& member : NewlyConverted()) {
      SENSORIUM_TRY(Read(member.run, false, kAll));
    }
    return absl::OkStatus();
  }

  std::vector<trace::InvocationMember> NewlyConverted() {
    std::vector<trace::InvocationMember> found;
    for (const std::string& invocation : invocations_) {
      for (trace::InvocationMember& member : trace::MembersOf(store_, invocation)) {
        if (seen_.insert(member.run.run.id).second) found.push_back(std::move(member));
      }
    }
    return found;
  }

  // Whether --until has passed for every process that is still being followed.
  bool IsPastTheEnd() const {
    return !past_until_.empty() && windows_.size() == past_until_.size();
  }

  // Fixed when a process is first seen, so that `-5s` does not move on with it.
  absl::StatusOr<EventWindow> WindowFor(const std::string& run_id, const RunClock& clock) {
    if (windows_.contains(run_id)) return windows_[run_id];
    SENSORIUM_ASSIGN(const trace::OptionalInt since_ns, since_.TimeIn(clock));
    SENSORIUM_ASSIGN(const trace::OptionalInt until_ns, until_.TimeIn(clock));
    return windows_[run_id] = {since_.event_id().value_or(0), until_.event_id().value_or(kAll),
                               since_ns, until_ns, request_.kind};
  }

  absl::Status Read(const trace::ResolvedRun& run, bool is_live, int64_t most) {
    const std::string& id = run.run.id;
    const bool is_new = seen_.insert(id).second;
    if (past_until_.contains(id)) return absl::OkStatus();
    SENSORIUM_ASSIGN(const auto opened, Recording::Open(run));
    Recording& recording = *opened;
    const RunClock clock = RunClock::Of(recording);
    SENSORIUM_ASSIGN(const EventWindow window, WindowFor(id, clock));

    ProcessTail tail = Describe(recording, is_live);
    tail.elapsed_ns = clock.end_ns - clock.start_ns;
    tail.newest = FindNewestEvents(recording, clock, window, most);
    if (tail.newest.has_earlier && !request_.follow) tail.continuation = Continuation(tail);
    const bool is_running = is_live && tail.process_state.state == ProcessState::State::kRunning;
    if (!is_running) {
      windows_.erase(id);
    } else if (window.until_ns && window.until_ns < clock.end_ns) {
      past_until_.insert(id);
    }
    NoteCoverage(tail, window, clock);
    if (is_new || !is_running || !tail.newest.rows.empty()) {
      tail.is_continued = std::exchange(last_shown_, id) == id;
      answer_.processes.push_back(std::move(tail));
    }
    return recording.reader().status();
  }

  ProcessTail Describe(Recording& recording, bool is_live) const {
    const trace::RunMeta& meta = recording.meta();
    ProcessTail tail;
    tail.run = recording.header();
    tail.is_live = is_live;
    tail.process_state = ProcessState::From(meta);
    if (is_live) {
      tail.run.path.clear();
      tail.run.snapshot_of.reset();
      // Its ending may have been converted before the look could read it.
      const auto stored = trace::TraceFile::Open(store_.TracePath(tail.run.id));
      if (stored.ok() && tail.process_state.state != ProcessState::State::kRunning)
        tail.process_state = ProcessState::From((*stored)->meta());
    }
    tail.has_threads = recording.reader().All<trace::FingerprintRow>().Count() > 1;
    tail.needs_focus = request_.kind == "LINE" && meta.focus.empty() &&
                       recording.CountEvents(trace::EventKind::kLine) == 0;
    using trace::Loss;
    tail.losses =
        meta.LossesAmong({Loss::kSpoolCutOff, Loss::kCallsInsideProbes, Loss::kCallsWithoutRoom,
                          Loss::kCallsInVforkChild, Loss::kRowsUnreadable, Loss::kRaisesNotStored,
                          Loss::kStatementsNotStored});
    return tail;
  }

  // For the exit status: finding nothing is a plain no only if nothing was left out.
  void NoteCoverage(const ProcessTail& tail, const EventWindow& window, const RunClock& clock) {
    const bool goes_on = is_following_ && tail.process_state.state == ProcessState::State::kRunning;
    const bool reaches_end =
        window.last_id == kAll && window.until_ns.value_or(kAll) >= clock.end_ns;
    has_shown_events_ |= tail.newest.events > 0;
    has_left_out_ |= tail.newest.calls_in_gaps > 0 || !tail.losses.empty() || tail.needs_focus ||
                     (tail.run.incomplete && reaches_end && !goes_on) ||
                     (tail.run.truncation && !tail.run.language->HasVerdicts());
  }

  std::string Continuation(const ProcessTail& tail) const {
    const bool goes_by_id = !tail.is_live && !tail.newest.is_shared_out;
    return Suggestion("tail", {tail.run.reference})
        .Flag("-n", goes_by_id ? request_.limit : 5 * tail.newest.events,
              TailRequest::kDefaultLimit)
        .Flag("--kind", request_.kind)
        .Flag("--since", request_.since)
        .Flag("--until",
              goes_by_id ? absl::StrCat("e", tail.newest.oldest_event_id - 1) : request_.until)
        .Text();
  }

  TailAnswer TakeInstalment() {
    answer_.is_followed = is_following_;
    answer_.has_time_bounds = since_.IsTime() || until_.IsTime();
    return std::exchange(answer_, {});
  }

  const trace::Store& store_;
  const TailRequest& request_;
  const TimeBound since_;
  const TimeBound until_;
  TailAnswer answer_;
  std::vector<std::string> invocations_;
  std::set<std::string> seen_;                  // Run ids, here and below.
  std::map<std::string, EventWindow> windows_;  // Of those that are running.
  std::set<std::string> past_until_;
  std::string last_shown_;
  bool is_following_ = false;
  bool has_shown_events_ = false;
  bool has_left_out_ = false;
};

}  // namespace

Signature TailRequest::Describe() {
  return {
      "tail",
      "Show the newest events, also of a program that is still running",
      {{"run", &run, "A run or an invocation; without one, what is running, or else `last`", "RUN"},
       {"-n", &limit, "Show this many events", "N", "--limit"},
       {.name = "--follow",
        .target = &follow,
        .help = "Go on showing new events until the program ends",
        .command_line_only = true},
       {"--since", &since,
        "From this time on: 1.5s after the start, -5s before the end, e120, or 14:30:05", "T"},
       {"--until", &until, "Up to this time, written as for since", "T"},
       {.name = "--kind",
        .target = &kind,
        .help = "Only events of this kind",
        .placeholder = "KIND",
        .choices = std::vector<std::string>(kEnumNames<trace::EventKind>.begin(),
                                            kEnumNames<trace::EventKind>.end())}},
      {"sensorium tail", "sensorium tail last -n 50 --since 1.5s --kind CALL"}};
}

absl::StatusOr<TailAnswer> TailRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("-n", limit, follow ? 0 : 1));
  SENSORIUM_ASSIGN(const auto from, TimeBound::Parse("--since", since));
  SENSORIUM_ASSIGN(const auto to, TimeBound::Parse("--until", until));
  return Tailer(store, *this, from, to).Answer();
}

template std::unique_ptr<Command> MakeCommand<TailRequest>();

}  // namespace sensorium::query
