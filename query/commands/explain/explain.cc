// It asks `doctor` what failed, runs that case unchanged to see how the failure comes back, tries
// changes in the order that `doctor`'s ranking suggests, and records the case once more with
// statements. What it found goes into that trace, and the answer is `doctor`'s of it.
#include "query/commands/explain/explain.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/commands/doctor/sarif.h"
#include "query/commands/explain/cures.h"
#include "query/commands/explain/focused_rerun.h"

namespace sensorium::query {
namespace {

using experiment::Clock;

constexpr int64_t kMostSeconds = 86'400;
constexpr int64_t kSecondsOfHang = 1;

class Investigation {
 public:
  Investigation(const trace::Store& store, const ExplainRequest& request,
                const DoctorAnswer& diagnosed, const FailedTest& test, Recording& original)
      : store_(store), request_(request), diagnosed_(diagnosed), test_(test), original_(original) {
    explanation_.run = original.header().id;
    if (test.task) explanation_.task = test.task->name;
  }

  absl::StatusOr<DoctorAnswer> Run() && {
    SENSORIUM_TRY(MakeExperiments());
    FocusedRerun rerun;
    if (InterruptSignal() == 0) {
      SENSORIUM_ASSIGN(rerun, Rerun());
    }
    if (rerun.run) SENSORIUM_TRY(WeighValuePath(*rerun.run));
    for (size_t rank = 0; rank < std::min(ranked_.size(), kMostSuspects); ++rank)
      explanation_.suspects.push_back(ranked_[rank].suspect);
    if (!rerun.run) return AnswerOfOriginal(rerun);
    if (rerun.verdict == CompareVerdict::kDiverged || rerun.verdict == CompareVerdict::kRefused) {
      explanation_.findings.push_back(absl::StrCat(
          "this trace is of a rerun, which fails too but ",
          rerun.verdict == CompareVerdict::kDiverged ? "DIVERGED from" : "is UNVERIFIED against",
          " the original"));
    }
    SENSORIUM_TRY(trace::AddToFinishedTrace(store_.TracePath(*rerun.run), explanation_.Rows()));
    return DoctorRequest{rerun.run, explanation_.task, request_.budget, request_.sarif}.Run(store_);
  }

 private:
  // The last run, with statements, has to fit in the time too.
  Clock::duration TimeForExperiments(const experiment::Subject& subject) const {
    const Clock::duration all = std::chrono::seconds(request_.seconds);
    const Clock::duration rerun = std::chrono::seconds(3) + subject.duration;
    return all - std::min(all / 5, rerun);
  }

  Suggestion WhatifCommand() const {
    Suggestion command("whatif", {original_.header().reference});
    const absl::StatusOr<DoctorAnswer> unasked =
        DoctorRequest{original_.header().reference, std::nullopt, 1}.Run(store_);
    const bool is_default = unasked.ok() && unasked->diagnosis &&
                            unasked->diagnosis->test.failure.id == test_.failure.id &&
                            unasked->diagnosis->test.failure.task_id == test_.failure.task_id;
    if (!is_default) command.Flag("--task", explanation_.task);
    return command.Flag("-B", request_.build_dir);
  }

  absl::Status MakeExperiments() {
    SENSORIUM_ASSIGN(
        const std::unique_ptr<ExperimentSetup> setup,
        ExperimentSetup::Prepare(store_, original_, test_.task, test_, request_.build_dir));
    experiment::Runner& runner = setup->runner();
    runner.StopAt(Clock::now() + TimeForExperiments(runner.subject()));
    std::vector<std::string>& findings = explanation_.findings;
    if (const auto& change = setup->source_change())
      findings.push_back(*change + "; these runs are of the sources as they are now");

    SENSORIUM_ASSIGN(recurrence_, FindRecurrence(runner));
    findings.insert(findings.end(), recurrence_.findings.begin(), recurrence_.findings.end());
    if (!recurrence_.has_recurred && !runner.protection().has_private_copy())
      findings.push_back("it had no private copy of the files: " + runner.protection().shortfall());
    std::vector<Candidate> candidates;
    SearchResult found;
    if (recurrence_.baseline) {
      candidates = FindCandidates(*recurrence_.baseline, diagnosed_, *setup);
      SENSORIUM_ASSIGN(found, SearchForCures(runner, *recurrence_.baseline, candidates));
    }
    NoteWhatIsInTestCode(found, *setup);
    explanation_.made = recurrence_.runs + found.made;
    explanation_.passed = found.passed;
    explanation_.inconclusive = found.inconclusive;
    explanation_.untried = found.untried;
    ranked_ = RankByCures(diagnosed_, recurrence_, found, *setup, WhatifCommand());
    return absl::OkStatus();
  }

  // Test code is not ranked, but the test may be what is wrong.
  void NoteWhatIsInTestCode(const SearchResult& found, const ExperimentSetup& setup) {
    if (const auto& parting = recurrence_.parting; parting && parting->visit.is_test_code) {
      explanation_.findings.push_back(absl::StrCat(
          "failing and passing runs first part at ", setup.ShortPathOf(parting->visit.point.file),
          ":", parting->visit.point.line, ", in test code"));
    }
    if (!found.memory) return;
    const experiment::Location& place = found.memory->place;
    const std::string file = setup.ShortPathOf(place.file);
    if (!diagnosed_.ranking.test_code.contains(
            {file, original_.language().FamilyName(place.function)})) {
      return;
    }
    const std::string& variable = found.memory->variable;
    const bool is_free = found.memory->change == abi::Change::kKeepFreed;
    explanation_.findings.push_back(absl::StrCat(
        "the failed check holds if ", variable.empty() ? "the memory" : variable, " that the test ",
        is_free            ? "frees"
        : variable.empty() ? "allocates"
                           : "declares",
        " at ", file, ":", place.line, is_free ? " is left intact" : " starts as zero"));
  }

  absl::StatusOr<FocusedRerun> Rerun() {
    RefocusRequest rerun;
    rerun.run = original_.header().reference;
    rerun.build_dir = request_.build_dir;
    if (!recurrence_.needs_other_cases) {
      rerun.task = explanation_.task;
    } else if (const std::optional<Diagnosis>& found = diagnosed_.diagnosis) {
      // All the cases run, and their statements are not wanted.
      if (const auto root = original_.reader().FindFrame(found->window.test_frame_id))
        rerun.window = original_.reader().CodeOf(root->code_id).qualname;
    }
    const bool is_sure = recurrence_.baseline.has_value();
    const std::chrono::milliseconds patience(is_sure ? 0 : request_.seconds * 200);
    // `exec` builds nothing, so it has only the statements that it had.
    if (original_.meta().root) rerun.focus = FocusOfRerun(original_, test_, ranked_);
    if (test_.failure.kind == trace::Failure::Kind::kKilled)
      rerun.seconds_of_hang = kSecondsOfHang + (is_sure ? 0 : request_.seconds / 5);
    absl::StatusOr<FocusedRerun> found =
        RerunUntilItFails(store_, rerun, explanation_.task, patience);
    if (rerun.focus.empty() || (found.ok() && (found->run || !is_sure))) return found;
    // Statements move the stack and take time, which is enough to hide some failures.
    rerun.focus.clear();
    rerun.window.reset();
    rerun.seconds_of_hang.reset();
    return RerunUntilItFails(store_, rerun, explanation_.task, patience);
  }

  absl::Status WeighValuePath(const std::string& run) {
    return Ask(store_, run, [&](Recording& rerun) {
      for (const FailedTest& test : FindFailedTests(rerun)) {
        if ((test.task ? trace::MaybeText(test.task->name) : std::nullopt) != explanation_.task)
          continue;
        AddValuePath(rerun.language(), FindValuePath(rerun, test, {}), ranked_);
        break;
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<DoctorAnswer> AnswerOfOriginal(const FocusedRerun& rerun) {
    const bool never_came_back = !recurrence_.has_recurred;
    explanation_.findings.push_back(
        InterruptSignal() != 0
            ? "interrupted: this is what was found so far, and no trace was written"
            : absl::StrCat(never_came_back ? "the failure never came back: it" : "it",
                           " passed when it was recorded again (", rerun.tries,
                           " time(s)), so no trace was written"));
    DoctorRequest request = {original_.header().reference, request_.task, request_.budget,
                             request_.sarif};
    request.explanation = explanation_;
    SENSORIUM_ASSIGN(DoctorAnswer answer, request.Run(store_));
    if (never_came_back) answer.status = ExitStatus::kUndecided;
    return answer;
  }

  const trace::Store& store_;
  const ExplainRequest& request_;
  const DoctorAnswer& diagnosed_;
  const FailedTest& test_;
  Recording& original_;
  Recurrence recurrence_;
  std::vector<RankedFunction> ranked_;
  trace::Explanation explanation_;
};

// An explanation's own trace has one case, so the ranking goes by the run that it explained.
absl::StatusOr<DoctorAnswer> DiagnoseOriginal(const trace::Store& store,
                                              const ExplainRequest& request) {
  // A file that cannot be written is refused before the time is spent.
  DoctorRequest doctor = {request.run, request.task, request.budget, request.sarif};
  SENSORIUM_ASSIGN(DoctorAnswer answer, doctor.Run(store));
  if (!answer.explanation) return answer;
  doctor.run = answer.explanation->run;
  doctor.task = request.task ? request.task : answer.explanation->task;
  absl::StatusOr<DoctorAnswer> original = doctor.Run(store);
  return original.ok() ? *std::move(original) : std::move(answer);
}

}  // namespace

Signature ExplainRequest::Describe() {
  return {"explain",
          "Find a failure's cause: run its test again with one change at a time, and rank the "
          "changes that make it pass",
          {{"run", &run, "A run or an invocation; without one, the newest invocation", "RUN"},
           TaskParameter(task),
           BuildDirParameter(build_dir),
           {"--seconds", &seconds, "Take about this long at most, builds aside", "SECONDS"},
           {"--budget", &budget, "Answer in at most this many bytes", "BYTES"},
           SarifParameter(sarif)},
          {"sensorium explain", "sensorium explain last --task Cart.AddsUp --seconds 120"},
          Effect::kExecutes};
}

absl::StatusOr<DoctorAnswer> ExplainRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--seconds", seconds, 1));
  if (seconds > kMostSeconds)
    return absl::InvalidArgumentError(absl::StrCat("--seconds must be at most ", kMostSeconds));
  SENSORIUM_ASSIGN(DoctorAnswer diagnosed, DiagnoseOriginal(store, *this));
  if (diagnosed.status != ExitStatus::kYes || !diagnosed.diagnosis) return diagnosed;
  SENSORIUM_ASSIGN(const std::unique_ptr<Recording> original, OpenRunOf(diagnosed));
  const InterruptScope interruptible;
  return Investigation(store, *this, diagnosed, diagnosed.diagnosis->test, *original).Run();
}

template std::unique_ptr<Command> MakeCommand<ExplainRequest>();

}  // namespace sensorium::query
