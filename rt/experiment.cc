// A change must not be taken for a cure because it made the test skip the check that failed. No
// harness reports the checks that pass, so the conditions and the judging calls of test code stand
// for them: each is counted under a key, and the last before a failure is that failure's check.
// Whoever compares two reports can then tell whether the same check was made again, and held.
#include "rt/experiment.h"

#include <fcntl.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <iterator>

#include "rt/journal.h"
#include "rt/system.h"
#include "rt/thread.h"
#include "rt/ways.h"

bool __sensorium_in_experiment = false;

namespace sensorium::rt {

abi::Experiment* g_experiment;

namespace {

using abi::Outcome;
using abi::Stage;

struct LastCheck {
  abi::CheckCount check;
  uint64_t frame_number;
  uint32_t line;
};
constinit thread_local LastCheck t_last_check __attribute__((tls_model("initial-exec"))) = {};

// A forked child has copies of these, but not the timer or the case.
long g_watching_process;
int g_timer;
uint64_t g_progress_ns;
const abi::Case* g_watched_case;
bool g_skips_case;

abi::ExperimentPlan& Plan() { return g_experiment->plan; }
abi::ExperimentReport& Report() { return g_experiment->report; }

bool RunsWatchedCase() { return Syscall(SYS_getpid) == Report().process; }

const char* FileOf(abi::Site& site) { return site.module()->table() + site.function().file; }

void SetTimer(uint64_t nanoseconds) {
  constexpr uint64_t kSecond = 1'000'000'000;
  const itimerspec limit = {
      {}, {static_cast<time_t>(nanoseconds / kSecond), static_cast<long>(nanoseconds % kSecond)}};
  Syscall(SYS_timer_settime, g_timer, 0, &limit, 0);
}

void BeginWatching() {
  g_watching_process = Report().process = static_cast<int32_t>(Syscall(SYS_getpid));
  sigevent kill = {};
  kill.sigev_notify = SIGEV_SIGNAL;
  kill.sigev_signo = SIGKILL;
  if (Syscall(SYS_timer_create, CLOCK_PROCESS_CPUTIME_ID, &kill, &g_timer) != 0) g_timer = -1;
  g_progress_ns = Nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  SetTimer(Plan().patience_ns);
  Report().stage = Stage::kRunning;
  BeginGeneration();
}

// Nothing that the test does from here on matters.
void End(Outcome outcome, int code = 0) {
  NoteProgress();
  if (Report().outcome == Outcome::kUnknown) {
    Report().outcome = outcome;
    Report().code = code;
  }
  Atomic(Report().stage) = Stage::kOver;
  if (!Plan().runs_to_end) Syscall(SYS_kill, Syscall(SYS_getpid), SIGKILL);
  if (Syscall(SYS_getpid) == g_watching_process) SetTimer(0);
}

// A survey goes on, to find the places that lie beyond the failure.
void Fail(Outcome outcome, int code, const char* file, uint32_t line, bool is_of_last_check) {
  Outcome none = Outcome::kUnknown;
  if (!Atomic(Report().outcome).compare_exchange_strong(none, outcome)) return;
  NoteProgress();
  Report().code = code;
  Report().failure = {ReportText("", file == nullptr ? "" : file), line};
  Report().last_check = t_last_check.check;
  Report().is_of_last_check = is_of_last_check;
  if (!Plan().surveys) End(outcome);
}

bool IsExpected(const abi::Case& running, int signal, int status) {
  return running.expects_end != 0 && running.expected_signal == signal &&
         (signal != 0 || running.expected_status == status);
}

bool IsSurelyCase(const char* name, const abi::Case& begun) {
  return begun.source <= abi::CaseSource::kOption ||
         begun.index > std::size(Plan().recorded_cases) ||
         Plan().recorded_cases[begun.index - 1] ==
             static_cast<uint32_t>(abi::ClassHash(name, Length(name)));
}

uint64_t KeyOfCheck(abi::Point& point, const abi::Frame* frame) {
  constexpr int kCallersInKey = 8;
  uint64_t key = abi::Folded(point.table().site()->hash, uint64_t{point.line} << 16 | point.column);
  for (int callers = 0; frame != nullptr && callers < kCallersInKey && frame->call.depth > 1 &&
                        frame->parent->site->role.is_test;
       ++callers, frame = frame->parent) {
    key = abi::Folded(key, frame->call.call_line);
  }
  return key | 1;
}

}  // namespace

void OpenExperiment(const char* directory) {
  char path[PATH_MAX + sizeof abi::kExperimentFileName + 1];
  AppendText(AppendText(AppendText(path, directory), "/"), abi::kExperimentFileName);
  const long file = Syscall(arch::kSysOpen, path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  if (Syscall(SYS_lseek, file, 0, SEEK_END) == sizeof(abi::Experiment)) {
    g_experiment =
        static_cast<abi::Experiment*>(Map(nullptr, sizeof(abi::Experiment), MAP_SHARED, file));
    Syscall(SYS_madvise, g_experiment, sizeof(abi::Experiment), MADV_RANDOM);
  }
  Syscall(SYS_close, file);
  __sensorium_in_experiment = g_experiment != nullptr;
}

void NoteProcessStart(const char* program) {
  const size_t length = Length(Plan().program);
  if (Plan().case_name[0] == '\0' && Length(program) >= length &&
      Equal(program + Length(program) - length, Plan().program) &&
      Atomic(Report().namesakes)++ == Plan().earlier) {
    BeginWatching();
  }
}

void NoteCaseBegin(const char* name, const abi::Case& begun) {
  g_skips_case = (begun.index < Plan().first_case_run || begun.index > Plan().last_case_run) &&
                 IsSurelyCase(name, begun);
  if (Plan().case_name[0] == '\0') return;
  const bool is_namesake = Equal(name, Plan().case_name);
  // A harness that forks for each case may begin it in the parent, and again in the child.
  if (is_namesake &&
      (Report().stage == Stage::kWaiting ? Atomic(Report().namesakes)++ == Plan().earlier
                                         : IsWatching() && !RunsWatchedCase())) {
    g_skips_case = false;
    g_watched_case = &begun;
    BeginWatching();
  } else if (Report().stage == Stage::kReturned) {
    End(Outcome::kPassed);
  } else if (IsWatching() && !RunsWatchedCase() && Syscall(SYS_kill, Report().process, 0) != 0) {
    End(Outcome::kUnknown);  // It was killed.
  } else if (IsWatching()) {
    g_skips_case = false;  // The watched case runs a test program.
  }
}

void NoteCaseEnd(const abi::Case& ended) {
  g_skips_case = false;
  if (!IsWatching() || &ended != g_watched_case || !RunsWatchedCase()) return;
  switch (ended.verdict) {
    case abi::Verdict::kPassed:
      return End(Outcome::kPassed);
    case abi::Verdict::kSkipped:
      return End(Outcome::kSkipped);
    case abi::Verdict::kFailed:
    case abi::Verdict::kLeftEarly:
      return End(Outcome::kJudgedFailed);
    case abi::Verdict::kRunning:
    case abi::Verdict::kUnknown:
      Report().stage = Stage::kReturned;
  }
}

bool SkipsRunningCase() { return g_skips_case; }

void NoteCheck(abi::Point& point) {
  constexpr uint64_t kMostProbes = 64;
  const abi::Frame* frame = InnermostFrame();
  const uint64_t key = KeyOfCheck(point, frame);
  for (uint64_t probe = 0; probe < kMostProbes; ++probe) {
    abi::CheckCount& slot =
        g_experiment->checks[(key / 2 + probe) % std::size(g_experiment->checks)];
    uint64_t found = 0;
    if (Atomic(slot.key).compare_exchange_strong(found, key)) {
      NoteProgress();
    } else if (found != key) {
      continue;
    }
    t_last_check = {
        {key, ++Atomic(slot.count)}, frame == nullptr ? 0 : frame->call.number, point.line};
    return;
  }
}

void NoteFailure(const abi::FailureRecord& record, const char* file, const abi::Case& running) {
  if (!IsWatching()) return;
  abi::Frame& top = *t_local.thread->top;
  const auto signal = static_cast<int>(record.signal);
  switch (record.kind) {
    case abi::FailureKind::kAssertion:
      // A check that spans lines may be reported at its first or its last.
      return Fail(Outcome::kCheckFailed, 0, file, record.line,
                  top.call.number == t_last_check.frame_number &&
                      (t_last_check.line == record.line ||
                       t_last_check.line == (top.line & abi::kLineBits)));
    case abi::FailureKind::kLeftEarly:
      return Fail(Outcome::kCheckFailed, 0, file, record.line, false);
    case abi::FailureKind::kSignal:
    case abi::FailureKind::kSanitizer:
    case abi::FailureKind::kCaughtCrash:
      if (!RunsWatchedCase()) return;  // As in a death test.
      if (signal != 0 && IsExpected(running, signal, 0)) return End(Outcome::kPassed);
      Fail(Outcome::kCrashed, signal, top.call.depth == 0 ? nullptr : FileOf(*top.site), 0, false);
      return End(Outcome::kCrashed);
    case abi::FailureKind::kCaughtSignal:
    case abi::FailureKind::kSign:
      return;
  }
}

void NoteSign(abi::SignRank rank, bool is_verdict, const abi::Frame& frame) {
  if (Report().stage != (is_verdict && !IsWatching() ? Stage::kReturned : Stage::kRunning) ||
      Report().outcome != Outcome::kUnknown) {
    return;
  }
  const uint32_t line = frame.line & abi::kLineBits;
  if (line == Plan().failing_line ||
      (!Plan().runs_to_end &&
       rank >= (is_verdict ? abi::SignRank::kLikely : Plan().failing_rank))) {
    Report().failing_rank = rank;
    Fail(Outcome::kCheckFailed, 0, FileOf(*frame.site), line, !is_verdict);
  } else {
    Report().excused_rank = std::max(Report().excused_rank, rank);
  }
}

void NoteExit(int status) {
  if (!RunsWatchedCase() || Report().stage == Stage::kOver) return;
  const bool has_passed =
      Report().stage == Stage::kReturned ||
      (g_watched_case == nullptr ? status == 0 : IsExpected(*g_watched_case, 0, status));
  if (Report().outcome == Outcome::kUnknown) Report().last_check = t_last_check.check;
  End(has_passed ? Outcome::kPassed : Outcome::kExited, status);
}

void NoteProgress() {
  ++Atomic(Report().progress);
  if (Syscall(SYS_getpid) != g_watching_process) return;
  const uint64_t now = Nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  if (Report().outcome == Outcome::kUnknown)
    Report().cpu_ns = std::max(Report().cpu_ns, now - g_progress_ns);
  g_progress_ns = now;
  SetTimer(Plan().patience_ns);
}

uint32_t ReportText(const char* first, const char* second) {
  const auto size = static_cast<uint32_t>(Length(first) + Length(second) + 2);
  if (Report().text_size + size >= sizeof g_experiment->text / 2) return 0;
  const uint32_t offset = Atomic(Report().text_size).fetch_add(size) + 2;
  AppendText(AppendText(g_experiment->text + offset, first) + 1, second);
  return offset;
}

uint32_t ReportNames(abi::Site& site) { return ReportText(site.function().name(), FileOf(site)); }

}  // namespace sensorium::rt
