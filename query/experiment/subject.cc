#include "query/experiment/subject.h"

#include <algorithm>

#include "query/trace/store/run_reference.h"

namespace sensorium::experiment {
namespace {

using Kind = trace::Failure::Kind;

// A crash is what `doctor` explains, but an experiment ends at the first check that fails.
trace::Failure FirstFailure(const query::FailedTest& test) {
  trace::Failure first = test.failure;
  for (const trace::Failure& other : test.others) {
    if (other.kind == Kind::kAssertion &&
        std::pair(other.after_event_id, other.id) < std::pair(first.after_event_id, first.id)) {
      first = other;
    }
  }
  return first;
}

uint32_t EarlierProcesses(const trace::Store& store, query::Recording& recording) {
  const trace::RunMeta& meta = recording.meta();
  if (!meta.invocation) return 0;
  return std::ranges::count_if(trace::MembersOf(store, *meta.invocation), [&](const auto& other) {
    const bool is_forked = other.meta.parent_run && other.meta.argv == meta.argv;
    return other.meta.ctest_test == meta.ctest_test && other.meta.exe == meta.exe &&
           other.meta.start_ts < meta.start_ts && !is_forked;
  });
}

}  // namespace

Subject Subject::Of(const trace::Store& store, query::Recording& recording,
                    const std::optional<trace::Task>& task,
                    const std::optional<query::FailedTest>& failed) {
  Subject subject;
  const trace::RunMeta& meta = recording.meta();
  subject.program = "/" + fs::path(meta.exe.value_or("")).filename().string();
  subject.duration = std::chrono::duration_cast<std::chrono::milliseconds>(
      std::chrono::duration<double>(meta.launch_seconds.value_or(
          meta.end_ts.value_or(0) - std::min(meta.start_ts, meta.end_ts).value_or(0))));
  for (const auto& [id, each] : recording.outline().tasks()) subject.cases.push_back(each.name);
  if (failed) subject.failure = FirstFailure(*failed);
  if (task) {
    subject.case_name = task->name;
    for (const auto& [id, other] : recording.outline().tasks()) {
      if (id >= task->id) break;
      ++subject.cases_before;
      if (other.name == task->name) ++subject.earlier;
    }
    return subject;
  }
  subject.earlier = EarlierProcesses(store, recording);
  if (const std::optional<trace::Failure>& failure = subject.failure) {
    // As for a leak, which is found after the last of the program's own code has run.
    const bool is_after_main = failure->kind == Kind::kFatal && !failure->frame_id;
    subject.runs_to_end =
        failure->kind == Kind::kExit || failure->kind == Kind::kVerdict || is_after_main;
  }
  // The runtime watches no process that was only forked, but the test's verdict covers it.
  if (meta.parent_run && meta.place && subject.earlier == 0) subject.runs_to_end = true;
  return subject;
}

bool RanOutOfTime(const Report& report) {
  if (report.facts.stage == abi::Stage::kOver && report.facts.outcome != abi::Outcome::kUnknown)
    return false;
  // The runtime's own timer kills it without a word.
  return report.end.kind == ProtectedEnd::Kind::kOutOfTime ||
         (report.facts.stage != abi::Stage::kWaiting &&
          (report.facts.stage == abi::Stage::kOver ||
           report.end.kind == ProtectedEnd::Kind::kEnded));
}

bool Subject::IsRepeatedBy(const Report& report) const {
  using abi::Outcome;
  const Outcome outcome = report.facts.outcome;
  if (report.facts.stage == abi::Stage::kWaiting) return false;
  if (runs_to_end && !Hangs())
    return report.end.kind == ProtectedEnd::Kind::kEnded && !report.has_test_passed;
  if (!failure) return outcome == Outcome::kPassed;
  switch (failure->kind) {
    case Kind::kAssertion:
      // The trace has a better line than the framework for an exception or a mock's call.
      return outcome == Outcome::kCheckFailed &&
             (lines_may_have_moved || !report.facts.is_of_last_check ||
              failure->line == report.failure.line);
    case Kind::kFatal:
      return outcome == Outcome::kCrashed;
    case Kind::kKilled:
      return outcome == Outcome::kUnknown && RanOutOfTime(report);
    case Kind::kExit:
    case Kind::kVerdict:
    case Kind::kUnwound:
    case Kind::kSnapshot:
      break;
  }
  return outcome > Outcome::kSkipped;
}

}  // namespace sensorium::experiment
