#include "query/experiment/baseline.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "query/base/utf8.h"

namespace sensorium::experiment {
namespace {

using abi::Outcome;
using std::chrono::milliseconds;

bool HasFailure(const Report& report) { return report.facts.outcome > Outcome::kSkipped; }

// Whether the test as a whole came to an end of its own.
bool HasEnded(const Report& report) { return report.end.kind == ProtectedEnd::Kind::kEnded; }

std::string SignalWords(int signal) {
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? absl::StrCat("signal ", signal) : absl::StrCat("SIG", name);
}

std::string FailureWords(const Report& report) {
  const int code = report.facts.code;
  const std::string file = AsUtf8(fs::path(report.failure.file).filename().string());
  if (report.facts.outcome == Outcome::kCheckFailed) {
    return report.failure.line == 0
               ? "the test is left by an exception, or fails a check that has no line"
               : absl::StrCat("the check at ", file, ":", report.failure.line, " fails");
  }
  if (report.facts.outcome == Outcome::kCrashed) {
    return absl::StrCat(code == 0 ? "a sanitizer stops it" : "it dies of " + SignalWords(code),
                        file.empty() ? "" : " in ", file);
  }
  return report.facts.outcome == Outcome::kExited ? absl::StrCat("it exits with ", code)
                                                  : "its harness fails it";
}

}  // namespace

std::string EndingOf(const Subject& subject, const Report& report) {
  const bool is_cut_short = report.end.kind == ProtectedEnd::Kind::kBlocked ||
                            report.end.kind == ProtectedEnd::Kind::kOverLimit;
  if (report.has_test_passed) return "it passes";
  if (HasFailure(report)) return FailureWords(report);
  if (is_cut_short && (subject.runs_to_end || report.facts.stage != abi::Stage::kOver))
    return report.end.reason;
  if (report.facts.stage == abi::Stage::kWaiting && HasEnded(report))
    return subject.case_name.empty() ? "the program does not start" : "the case does not begin";
  if (RanOutOfTime(report) || (subject.runs_to_end && !HasEnded(report)))
    return "it does not end in time";
  if (subject.runs_to_end) {
    return report.end.status.ok()
               ? "ctest's rule for its output fails it"
               : absl::StrCat("the test exits with ", report.end.status.AsShellStatus());
  }
  if (report.facts.outcome == Outcome::kUnknown) return "it was stopped";
  return report.facts.outcome == Outcome::kSkipped ? "it is skipped" : "it passes";
}

Trial SurveyOf(const Subject& subject, CaseRange cases) {
  constexpr milliseconds kLongestHang(1500);
  const milliseconds wall = subject.Hangs()
                                ? std::clamp(subject.duration, milliseconds(500), kLongestHang)
                                : (4 * subject.duration) + milliseconds(10'000);
  return {cases, {subject.Hangs() ? wall / 2 : wall, wall}};
}

Trial Baseline::TrialOf(const Change& change) const {
  // What a hang would have done in the end was never seen, and nor was what follows a crash.
  const milliseconds least(subject_.Hangs() ? 100 : 40);
  const abi::ExperimentReport& facts = report_.facts;
  const bool is_doubtful_sign = facts.failing_rank > facts.excused_rank;
  return {cases_,
          {(3 * std::chrono::nanoseconds(facts.cpu_ns)) + least,
           (3 * report_.longest_wait) + milliseconds(500)},
          change,
          is_doubtful_sign ? facts.failing_rank : abi::SignRank::kSure};
}

// The check was made as often as when it failed, and that time is not the one that fails now.
bool Baseline::HasPassedFailedCheck(const Report& changed) const {
  const abi::CheckCount& check = report_.facts.last_check;
  const uint64_t times = changed.TimesMade(check);
  if (!report_.facts.is_of_last_check || check.key == 0 || times < check.count) return false;
  const bool is_same_line =
      changed.failure.line == report_.failure.line && changed.failure.file == report_.failure.file;
  const bool is_same_check =
      changed.facts.is_of_last_check && changed.facts.last_check.key == check.key;
  return times > check.count || !(is_same_line || is_same_check);
}

Judgement Baseline::Judge(const Report& changed) const {
  const std::string ending = EndingOf(subject_, changed);
  if (changed.facts.changes == 0 &&
      (changed.facts.stage == abi::Stage::kOver || changed.has_test_passed))
    return {Verdict::kInconclusive, "this run did not come to that place"};
  if (changed.has_test_passed) return {Verdict::kPasses};
  if (HasFailure(changed)) {
    return {
        !subject_.runs_to_end && HasPassedFailedCheck(changed) ? Verdict::kPasses : Verdict::kFails,
        ending};
  }
  if (RanOutOfTime(changed) && subject_.Hangs()) return {Verdict::kFails, "it still hangs"};
  if (subject_.runs_to_end && HasEnded(changed) && !RanOutOfTime(changed))
    return {Verdict::kFails, ending};
  if (subject_.runs_to_end || changed.facts.outcome != Outcome::kPassed)
    return {Verdict::kInconclusive, ending};
  const abi::CheckCount& check = report_.facts.last_check;
  if (report_.facts.outcome == Outcome::kCheckFailed && check.key != 0 &&
      changed.TimesMade(check) == 0) {
    return {Verdict::kInconclusive, "it ends without coming to the check that failed"};
  }
  return {Verdict::kPasses};
}

}  // namespace sensorium::experiment
