#include "query/model/failed_tests.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "query/base/escape.h"
#include "query/model/recording.h"
#include "query/model/unwound_tests.h"

namespace sensorium::query {
namespace {

constexpr size_t kLongestAssert = 160;

using trace::Failure;
using Kind = Failure::Kind;

// Destructors run between a throw and the failure that reports it.
constexpr int64_t kEventsBetweenThrowAndFailure = 20'000;

// An ending says more than the assertions before it, and a plain exit says less.
FailedTest Gather(Recording& recording, const trace::Task* task, std::vector<Failure> failures) {
  const int64_t own_thread = task != nullptr ? task->thread_id : recording.MainThread();
  std::ranges::sort(failures, {}, [&](const Failure& failure) {
    const bool is_ending = failure.kind == Kind::kFatal || failure.kind == Kind::kKilled;
    return std::tuple(failure.kind != Kind::kFatal, !is_ending, failure.kind != Kind::kAssertion,
                      is_ending && failure.thread_id != own_thread, failure.after_event_id,
                      failure.id);
  });
  if (failures.empty()) failures.push_back(EndOf(recording, task));
  for (Failure& failure : failures) {
    if (failure.file) failure.file = ShortPath(recording, *failure.file);
  }
  return {task != nullptr ? std::optional(*task) : std::nullopt,
          failures.front(),
          {failures.begin() + 1, failures.end()}};
}

// What C's `assert` prints. A signal handler or a script may have turned the abort into a pass. A
// child's is left to its parent, which may have asked for it.
std::optional<std::string> FailedAssertInOutput(Recording& recording) {
  trace::Reader& reader = recording.reader();
  if (!reader.has_cpp_tables() || recording.meta().IsMarkedFailed()) return std::nullopt;
  trace::Statement chunk = reader.database().Prepare(
      "SELECT data FROM output WHERE data GLOB '*: Assertion `*'' failed.*'");
  if (!chunk.Step() || !recording.details().child_runs.empty() ||
      !recording.details().children.empty())
    return std::nullopt;
  const std::string_view text = chunk.Text(0);
  const size_t start = text.find("Assertion `");
  return text::Clipped(text.substr(start, text.find('\n', start) - start), kLongestAssert);
}

}  // namespace

std::vector<FailedTest> FindFailedTests(Recording& recording) {
  if (!recording.language().HasVerdicts()) return FindUnwoundTests(recording);
  const Process& process = recording.meta();
  if (!process.failed && process.parent_run) return {};
  const trace::Outline& outline = recording.outline();
  std::map<trace::OptionalInt, std::vector<Failure>> by_task;
  for (const Failure& failure : outline.failures()) {
    const trace::Task* task = outline.FindTask(failure.task_id);
    const bool belongs_to_task = task != nullptr && task->WentWrong();
    // An assertion in a case that passed was expected to fail.
    if (task != nullptr && task->verdict == "passed" && failure.kind == Kind::kAssertion) continue;
    by_task[belongs_to_task ? failure.task_id : std::nullopt].push_back(failure);
  }

  // Exit 0 does not undo a failed assertion. One in a --test-fn case may stand for leaving it
  // early.
  const auto has_failed = [&](trace::OptionalInt task_id) {
    return process.failed || std::ranges::any_of(by_task[task_id], [&](const Failure& failure) {
             return failure.kind == Kind::kAssertion && failure.task_id == task_id;
           });
  };
  std::vector<FailedTest> tests;
  for (const auto& [id, task] : outline.tasks()) {
    if (task.Failed() || (task.WentWrong() && has_failed(id))) {
      tests.push_back(Gather(recording, &task, by_task[id]));
    }
  }
  std::vector<Failure>& outside = by_task[std::nullopt];
  // The exit status that reports failed cases is no failure of its own.
  if (!tests.empty())
    std::erase_if(outside, [](const Failure& each) { return each.kind == Kind::kExit; });
  if (has_failed(std::nullopt) && (tests.empty() || !outside.empty())) {
    tests.push_back(Gather(recording, nullptr, outside));
  }
  return tests;
}

int64_t CountTests(Recording& recording) {
  return recording.language().HasVerdicts() ? std::ssize(recording.outline().tasks())
                                            : CountTestFrames(recording);
}

Failure EndOf(Recording& recording, const trace::Task* task) {
  if (task == nullptr) {
    return {.thread_id = recording.MainThread(), .after_event_id = recording.reader().EventCount()};
  }
  Failure end = {.task_id = task->id, .thread_id = task->thread_id};
  for (const trace::Segment& segment : recording.outline().segments()) {
    if (segment.task_id != task->id) continue;
    end.after_event_id = std::max(end.after_event_id, segment.last_event_id.value_or(0));
  }
  return end;
}

std::optional<lang::Raise> RaiseBehind(Recording& recording, const Failure& failure) {
  if (failure.kind == Kind::kKilled || failure.kind == Kind::kExit ||
      failure.kind == Kind::kSnapshot)
    return std::nullopt;
  if (!recording.language().HasVerdicts()) return RaiseThatUnwound(recording, failure);
  std::optional<lang::Raise> last;
  const auto consider = [&](const lang::Raise& raise) {
    const std::optional<trace::Exception>& exception = raise.origin.payload.exception;
    if (raise.origin.thread_id != failure.thread_id || !exception || exception->kind != "throw")
      return;
    if (failure.kind == Kind::kFatal ? raise.verdict.disposition == lang::Disposition::kUncaught
                                     : raise.verdict.reported_after == failure.after_event_id) {
      last = raise;
    }
  };
  const int64_t end = failure.after_event_id;
  recording.language().VisitRaises(recording.reader(), recording.outline(),
                                   {end - kEventsBetweenThrowAndFailure, end, end}, consider);
  return last;
}

std::optional<std::string> DoubtAboutVerdict(Recording& recording) {
  if (recording.header().later_command) return "the newest command left no trace";
  if (const std::optional<std::string> line = FailedAssertInOutput(recording))
    return "it passed, though it printed: " + *line;
  const Process& process = recording.meta();
  if (process.ctest_verdict == "passed" || process.ctest_verdict == "skipped") return std::nullopt;
  if (recording.header().snapshot_of) return "the program was still running";
  if (recording.header().incomplete && process.mpi_rank && !process.failed)
    return "this rank was killed when another failed";
  if (recording.header().incomplete) return "the recording ended before the process did";
  if (!recording.language().HasVerdicts()) {
    if (recording.header().truncation) return "some calls were counted, not stored";
    return std::nullopt;
  }
  const auto& tasks = recording.outline().tasks();
  const auto is_judged = [](const auto& entry) {
    return entry.second.verdict.value_or("unknown") != "unknown";
  };
  if (process.exit_status_basis == "waited" || process.parent_run ||
      (!tasks.empty() && std::ranges::all_of(tasks, is_judged))) {
    return std::nullopt;
  }
  return "nobody waited for the process, and no test framework judged it";
}

std::string ShortPath(Recording& recording, const std::string& path) {
  return lang::PathFromRoot(recording.meta(), path);
}

}  // namespace sensorium::query
