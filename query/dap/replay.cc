#include "query/dap/replay.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/advice.h"
#include "query/commands/doctor/failed_run.h"
#include "query/model/scope.h"

namespace sensorium::dap {
namespace {

using query::Stop;

constexpr int64_t kDiagnosisBytes = 8192;

// A kill leaves a failure for each thread, and they are all one moment.
std::vector<trace::Failure> FailuresIn(query::Recording& recording, const query::Scope& scope) {
  std::vector<trace::Failure> failures;
  for (const query::FailedTest& test : query::FindFailures(recording)) {
    if (!scope.task_ids().empty() && !scope.HasTask(test.failure.task_id)) continue;
    failures.push_back(test.failure);
    std::ranges::copy_if(test.others, std::back_inserter(failures), [](const auto& other) {
      return other.kind == trace::Failure::Kind::kAssertion;
    });
  }
  return failures;
}

std::optional<Stop> FirstStop(Replay& replay) {
  query::Stepper& stepper = replay.stepper;
  const std::optional<query::Diagnosis>& found = replay.diagnosis.diagnosis;
  if (!found) return stepper.After({}, std::nullopt);
  if (found->raise && found->stack_is_of_raise)
    return Stop{found->raise->origin.id, Stop::Phase::kBefore};
  const trace::Failure& failure = found->test.failure;
  for (const Stop& stop : stepper.failure_stops()) {
    const trace::Failure& each = stepper.failures()[stop.failure];
    if (each.id == failure.id && each.frame_id == failure.frame_id) return stop;
  }
  return stepper.Before({failure.after_event_id, Stop::Phase::kFailure}, failure.thread_id);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Replay>> Replay::Open(const trace::Store& store,
                                                     const Launch& launch) {
  if (launch.source && !IsDirectory(*launch.source)) {
    return absl::InvalidArgumentError(absl::StrCat("`source` takes the top of a checkout, and '",
                                                   *launch.source, "' is no directory"));
  }
  const auto run = launch.run == "last" ? std::nullopt : std::optional(launch.run);
  const query::DoctorRequest doctor = {run, launch.task, kDiagnosisBytes};
  SENSORIUM_ASSIGN(query::DoctorAnswer answer, doctor.Run(store));
  SENSORIUM_ASSIGN(std::unique_ptr<query::Recording> recording, query::OpenRunOf(answer));
  SENSORIUM_ASSIGN(const query::Scope scope,
                   query::Scope::Select(*recording, launch.task, std::nullopt));
  const lang::EventRange range = {
      scope.first_event_id(), std::min(scope.last_event_id(), recording->reader().EventCount())};
  std::vector<trace::Failure> failures = FailuresIn(*recording, scope);
  auto replay = std::make_unique<Replay>(std::move(recording), std::move(answer), launch, range,
                                         std::move(failures));
  const std::optional<Stop> first = FirstStop(*replay);
  const std::optional<query::Moment> moment = first ? replay->stepper.At(*first) : std::nullopt;
  SENSORIUM_TRY(replay->recording->reader().status());
  if (!moment) {
    const std::optional<query::Shortfall> lack = scope.FindShortfall();
    return absl::FailedPreconditionError(absl::StrCat(
        "run ", replay->diagnosis.run.id, " has no stored call to stop in",
        lack && lack->remedy ? "; record it again with: " + lack->remedy.value_or("") : ""));
  }
  replay->now = *moment;
  return replay;
}

Replay::Replay(std::unique_ptr<query::Recording> opened, query::DoctorAnswer answer,
               const Launch& launch, lang::EventRange range, std::vector<trace::Failure> failures)
    : recording(std::move(opened)),
      diagnosis(std::move(answer)),
      task(launch.task),
      statements(*recording),
      sources(*recording, launch.source),
      stepper(*recording, statements, range, std::move(failures)),
      variables(*recording, statements, stepper) {
  for (const trace::ThreadRow& row : recording->reader().All<trace::ThreadRow>())
    thread_ids.push_back(row.id);
}

int64_t Replay::NumberOfThread(int64_t thread_id) const {
  return std::ranges::find(thread_ids, thread_id) - thread_ids.begin() + 1;
}

std::optional<query::Moment> Replay::MomentOfThread(int64_t number) {
  if (number == NumberOfThread(now.frame.thread_id)) return now;
  if (number < 1 || number > std::ssize(thread_ids)) return std::nullopt;
  return stepper.OfThread(thread_ids[number - 1], now.stop);
}

std::optional<std::string> Replay::TaskName() {
  const trace::Outline& outline = recording->outline();
  const trace::Segment* segment = outline.SegmentAt(now.frame.thread_id, now.frame.call_event_id);
  const trace::Task* running = segment != nullptr ? outline.FindTask(segment->task_id) : nullptr;
  return running != nullptr ? running->name : task;
}

std::string Replay::CommandForStatements(const std::set<int64_t>& code_ids) {
  if (const auto remedy = query::RemedyByFocus(*recording, statements, code_ids, TaskName()))
    return remedy->refocus.value_or(remedy->rerecord.value_or(""));
  return statements.GapsOf(code_ids).remedy.value_or("");
}

}  // namespace sensorium::dap
