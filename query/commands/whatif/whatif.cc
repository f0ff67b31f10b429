#include "query/commands/whatif/whatif.h"

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/commands/whatif/places.h"
#include "query/commands/whatif/setup.h"
#include "query/format/answer_text.h"
#include "query/format/failure_words.h"
#include "query/format/json_parts.h"
#include "query/model/scope.h"

namespace sensorium::query {
namespace {

using experiment::Baseline;
using experiment::CaseRange;
using experiment::Change;
using experiment::Report;
using experiment::Verdict;
using experiment::Visit;

// One experiment can be given longer than one of a thousand.
constexpr std::chrono::seconds kLeastPatience(3);

abi::PointKind KindWanted(const WhatifRequest& request) {
  if (request.flip || request.force) return abi::PointKind::kCondition;
  return request.skip ? abi::PointKind::kCall : abi::PointKind::kResult;
}

absl::StatusOr<Change> ChangeWanted(const WhatifRequest& request, const Visit& visit,
                                    std::string& words) {
  const uint64_t nth = request.nth.value_or(0);
  const std::string callee = visit.name.empty() ? "the call" : "the call of " + visit.name;
  if (request.flip) {
    words = "the condition is inverted";
    return Change::At(visit.point, abi::Change::kFlip, nth);
  }
  if (request.force) {
    words = "the condition is " + *request.force;
    return Change::At(visit.point, abi::Change::kSet, nth, request.force == "true" ? 1 : 0);
  }
  if (request.skip) {
    words = callee + " is skipped";
    return Change::At(visit.point, abi::Change::kSet, nth, 1);
  }
  const std::string value = request.result.value_or("");
  const std::optional<uint64_t> word = ParseScalar(value, visit.scalar);
  if (!word) {
    return absl::InvalidArgumentError(absl::StrCat(
        callee, " cannot give '", value, "'; it takes ",
        visit.scalar == abi::Scalar::kBool      ? "true or false"
        : visit.scalar == abi::Scalar::kPointer ? "only nullptr"
        : visit.scalar == abi::Scalar::kReal    ? "a number"
                                                : "an integer, or a character such as 'x'"));
  }
  words = absl::StrCat(callee, " gives ", value);
  return Change::At(visit.point, abi::Change::kSet, nth, *word);
}

// The case alone if it goes the same way so, and otherwise after all those before it.
absl::StatusOr<Baseline> FindBaseline(const experiment::Runner& runner) {
  const experiment::Subject& subject = runner.subject();
  for (CaseRange cases = subject.case_name.empty() ? CaseRange::All() : CaseRange::None();;
       cases = CaseRange::All()) {
    SENSORIUM_ASSIGN(Report report, runner.Run(SurveyOf(subject, cases)));
    if (subject.IsRepeatedBy(report) || !cases.IsEmpty())
      return Baseline(subject, cases, std::move(report));
  }
}

absl::Status MakeExperiment(const WhatifRequest& request, const WantedPlace& wanted,
                            ExperimentSetup& setup, WhatifAnswer& answer) {
  const experiment::Runner& runner = setup.runner();
  SENSORIUM_ASSIGN(const Baseline baseline, FindBaseline(runner));
  const bool is_repeated = runner.subject().IsRepeatedBy(baseline.report());
  const absl::StatusOr<const Visit*> found =
      FindVisit(baseline.report().visits, wanted, KindWanted(request), setup);
  if (!is_repeated) {
    answer.judgement.detail =
        "unchanged and under the protection, the case does not go as it was recorded: " +
        EndingOf(runner.subject(), baseline.report());
    return absl::OkStatus();
  }
  SENSORIUM_ASSIGN(const Visit* visit, found);
  answer.function = visit->function;
  answer.file = setup.ShortPathOf(visit->point.file);
  answer.column = visit->point.column;
  SENSORIUM_ASSIGN(const Change change, ChangeWanted(request, *visit, answer.change));
  absl::StrAppend(&answer.change, request.nth ? absl::StrCat(" at evaluation ", *request.nth)
                                              : " at every evaluation");
  experiment::Trial trial = baseline.TrialOf(change);
  trial.patience.processor += kLeastPatience;
  trial.patience.wall += kLeastPatience;
  SENSORIUM_ASSIGN(const Report changed, runner.Run(trial));
  answer.evaluations_changed = static_cast<int64_t>(changed.facts.changes);
  if (changed.facts.changes == 0 && changed.facts.stage == abi::Stage::kOver) {
    return absl::OutOfRangeError(absl::StrCat("before it fails or ends, the case evaluates ",
                                              request.at, " ", changed.facts.evaluations,
                                              " time(s), so nothing was changed"));
  }
  answer.judgement = baseline.Judge(changed);
  return absl::OkStatus();
}

absl::Status CheckRequest(const WhatifRequest& request) {
  const bool given[] = {request.flip, request.force.has_value(), request.skip,
                        request.result.has_value()};
  if (std::ranges::count(given, true) != 1) {
    return absl::InvalidArgumentError(
        "whatif needs exactly one of --flip, --force, --skip and --return");
  }
  return CheckAtLeast("--nth", request.nth.value_or(1), 1);
}

}  // namespace

Signature WhatifRequest::Describe() {
  return {
      "whatif",
      "Run a failing test with one condition inverted, one call skipped or one result replaced, "
      "and say whether it passes",
      {RunParameter(run),
       {"--at", &at, "The place of the change", "FILE:LINE[:COLUMN]"},
       {"--nth", &nth, "Change only this evaluation in the case, counted from 1"},
       {"--flip", &flip, "Invert the condition"},
       {.name = "--force",
        .target = &force,
        .help = "Make the condition come out so",
        .placeholder = "WAY",
        .choices = {"true", "false"}},
       {"--skip", &skip, "Skip the call, whose result is unused"},
       {"--return", &result, "Make the call give this number, truth value or nullptr", "VALUE"},
       TaskParameter(task),
       BuildDirParameter(build_dir)},
      {"sensorium whatif last --at cart.cc:14 --nth 1 --flip",
       "sensorium whatif last --at cart.cc:31:12 --return 1200 --task Cart.AddsUp"},
      Effect::kExecutes};
}

absl::StatusOr<WhatifAnswer> WhatifRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckRequest(*this));
  SENSORIUM_ASSIGN(const WantedPlace wanted, WantedPlace::Parse(at));
  SENSORIUM_ASSIGN(const DoctorAnswer found, (DoctorRequest{run, task}.Run(store)));
  SENSORIUM_ASSIGN(const std::unique_ptr<Recording> original, OpenRunOf(found));
  std::optional<FailedTest> failed;
  std::optional<trace::Task> watched;
  if (found.diagnosis && found.status == ExitStatus::kYes) {
    watched = failed.emplace(found.diagnosis->test).task;
  } else if (task) {
    SENSORIUM_ASSIGN(const Scope scope, Scope::Select(*original, task, std::nullopt));
    watched = original->outline().tasks().at(*scope.task_ids().rbegin());
  }

  WhatifAnswer answer;
  answer.run = original->header();
  answer.run.truncation.reset();
  answer.test = TestName(failed.value_or(FailedTest{watched, {}}), found.process);
  answer.file = wanted.file;
  answer.line = wanted.line;
  const InterruptScope interruptible;
  SENSORIUM_ASSIGN(const std::unique_ptr<ExperimentSetup> setup,
                   ExperimentSetup::Prepare(store, *original, watched, failed, build_dir));
  if (const auto& change = setup->source_change())
    answer.notes.push_back(*change + "; this ran the sources as they are now");
  SENSORIUM_TRY(MakeExperiment(*this, wanted, *setup, answer));
  if (InterruptSignal() != 0) answer.judgement = {Verdict::kInconclusive, "it was interrupted"};
  answer.status = answer.judgement.verdict == Verdict::kPasses  ? ExitStatus::kYes
                  : answer.judgement.verdict == Verdict::kFails ? ExitStatus::kNo
                                                                : ExitStatus::kUndecided;
  return answer;
}

std::string ToText(const WhatifAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  for (const std::string& note : answer.notes) page.Line("note: ", note);
  if (!answer.change.empty()) {
    page.Line("in ", answer.function, " at ", answer.file, ":", answer.line, ":", answer.column,
              ", ", answer.change, " (", answer.evaluations_changed, " changed)");
  }
  const auto& [verdict, detail] = answer.judgement;
  const char* joint = verdict == Verdict::kPasses ? " what failed before, but later " : ": ";
  page.Line(answer.test, verdict == Verdict::kInconclusive ? " is " : " ",
            std::string(EnumName(verdict)), detail.empty() ? "" : joint, detail);
  return std::move(page).Text();
}

void Describe(const WhatifAnswer& answer, JsonObject& out) {
  out.Type("WhatifAnswer", "How a test went with one change");
  out.Field("run", answer.run);
  out.Field("test", answer.test);
  out.Field("result", JsonChoice(answer.judgement.verdict));
  out.Sparse("detail", answer.judgement.detail,
             "What failed, or why it is inconclusive; after `passes`, what failed later");
  out.Sparse("function", answer.function);
  out.Field("file", answer.file);
  out.Field("line", answer.line);
  out.Sparse("column", answer.column);
  out.Sparse("change", answer.change, "In words; absent if none could be made");
  out.Field("evaluations_changed", answer.evaluations_changed);
  out.Field("notes", answer.notes);
}

template std::unique_ptr<Command> MakeCommand<WhatifRequest>();

}  // namespace sensorium::query
