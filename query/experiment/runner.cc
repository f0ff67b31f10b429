#include "query/experiment/runner.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "rt/abi/plan.h"

namespace sensorium::experiment {
namespace {

constexpr uint64_t kSpoolBytes = uint64_t{256} << 20;
constexpr uint64_t kMemoryBytes = uint64_t{2} << 30;
constexpr std::chrono::minutes kLongestRun(10);

template <size_t kSize>
void Fill(char (&field)[kSize], const std::string& text) {
  field[text.copy(field, kSize - 1)] = '\0';
}

template <typename T>
std::string_view BytesIn(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A framework that can select a case does, which is quicker than going through all the others.
abi::Control ControlFor(const abi::Control& drivers, const Subject& subject, const Trial& trial) {
  abi::Control control = {};
  control.magic = abi::kControlMagic;
  control.max_bytes = kSpoolBytes;
  std::ranges::copy(drivers.test_fns, control.test_fns);
  if (trial.cases.IsEmpty()) Fill(control.case_name, subject.case_name);
  return control;
}

abi::ExperimentPlan PlanFor(const Subject& subject, const Trial& trial) {
  abi::ExperimentPlan plan = {};
  Fill(plan.case_name, subject.case_name);
  Fill(plan.program, subject.program);
  plan.earlier = subject.earlier;
  plan.first_case_run = trial.cases.first;
  plan.last_case_run = trial.cases.last;
  for (size_t index = 0; index < std::min(subject.cases.size(), std::size(plan.recorded_cases));
       ++index) {
    const std::string& name = subject.cases[index];
    plan.recorded_cases[index] = static_cast<uint32_t>(abi::ClassHash(name.data(), name.size()));
  }
  plan.runs_to_end = subject.runs_to_end;
  plan.surveys = trial.change.how == abi::Change::kNone;
  plan.failing_rank = trial.failing_rank;
  const bool has_line =
      subject.failure && subject.failure->kind == trace::Failure::Kind::kAssertion;
  plan.failing_line = has_line ? subject.failure->line.value_or(UINT32_MAX) : UINT32_MAX;
  plan.patience_ns = trial.patience.processor.count();
  const Change& change = trial.change;
  plan.change = change.how;
  Fill(plan.file, change.point.file);
  plan.line = change.point.line;
  plan.column = change.point.column;
  plan.kind = change.point.kind;
  plan.first = change.first;
  plan.last = change.last;
  plan.word = change.word;
  return plan;
}

// Tells when a run has gone too long without progress.
class Stopwatch {
 public:
  void Note(const abi::ExperimentReport& facts) {
    // Notes are milliseconds apart, so in a longer gap the run cannot have had the machine either.
    constexpr Clock::duration kLongestGap = std::chrono::milliseconds(50);
    const Clock::time_point now = Clock::now();
    waited_ += std::min(now - std::exchange(last_note_, now), kLongestGap);
    const auto state = std::pair(facts.stage, facts.progress);
    if (state != std::exchange(state_, state))
      longest_ = std::max(longest_, std::exchange(waited_, {}));
  }

  Clock::duration Waited() const { return waited_; }
  Clock::duration longest() const { return longest_; }

 private:
  std::pair<abi::Stage, uint32_t> state_ = {};
  Clock::time_point last_note_ = Clock::now();
  Clock::duration waited_ = {};
  Clock::duration longest_ = {};
};

// Up to its change it is the unchanged run, so if it is late there, the machine has stalled.
bool HasStalled(const Subject& subject, const Trial& trial, const Report& report) {
  return trial.change.how != abi::Change::kNone && report.facts.changes == 0 &&
         RanOutOfTime(report) && (!subject.Hangs() || report.facts.stage == abi::Stage::kWaiting);
}

}  // namespace

Runner::Runner(Protection protection, TestCommand test, Subject subject, fs::path directory)
    : protection_(std::move(protection)),
      test_(std::move(test)),
      subject_(std::move(subject)),
      directory_(std::move(directory)) {}

bool Runner::IsStopped() const { return InterruptSignal() != 0 || Clock::now() >= deadline_; }

absl::StatusOr<Report> Runner::Run(Trial trial) const {
  constexpr int kMostTries = 3;
  for (int tries = 1;; ++tries) {
    const fs::path directory = directory_ / absl::StrCat(++runs_);
    SENSORIUM_TRY(CreateDirectories(directory, kPrivateDirectory));
    absl::StatusOr<Report> report = RunIn(directory, trial);
    RemoveAll(directory).IgnoreError();
    if (!report.ok() || tries == kMostTries || IsStopped() || !HasStalled(subject_, trial, *report))
      return report;
    trial.patience = {4 * trial.patience.processor, 4 * trial.patience.wall};
  }
}

absl::StatusOr<Report> Runner::RunIn(const fs::path& directory, const Trial& trial) const {
  const fs::path control = directory / abi::kControlFileName;
  SENSORIUM_TRY(AppendToFile(control, BytesIn(ControlFor(test_.control, subject_, trial))));
  const fs::path path = directory / abi::kExperimentFileName;
  const UniqueFd file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kPrivateFile));
  if (!WriteAll(file.get(), BytesIn(PlanFor(subject_, trial))) ||
      ftruncate(file.get(), sizeof(abi::Experiment)) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write " + path.string());
  }
  Command command = test_.command;
  command.environment[abi::kSpoolVariable] = directory;
  command.environment[abi::kControlVariable] = control;

  Stopwatch stopwatch;
  bool is_late = false;
  const auto should_stop = [&] {
    const abi::ExperimentReport facts = ReadFacts(file);
    stopwatch.Note(facts);
    is_late = stopwatch.Waited() > trial.patience.wall;
    return is_late || IsStopped() || (facts.stage == abi::Stage::kOver && !subject_.runs_to_end);
  };
  SENSORIUM_ASSIGN(ProtectedEnd end,
                   protection_.Run(command, directory, {kLongestRun, kMemoryBytes}, should_stop));
  if (is_late && end.kind == ProtectedEnd::Kind::kStopped)
    end.kind = ProtectedEnd::Kind::kOutOfTime;
  Report report = Report::Read(file, std::move(end));
  report.has_test_passed = subject_.runs_to_end && test_.rule.Passes(report.end);
  stopwatch.Note(report.facts);
  report.longest_wait = std::chrono::ceil<std::chrono::milliseconds>(
      std::max(stopwatch.longest(), RanOutOfTime(report) ? Clock::duration() : stopwatch.Waited()));
  return report;
}

void Runner::OnAllCores(const std::function<bool()>& work) {
  cpu_set_t allowed = {};
  sched_getaffinity(0, sizeof allowed, &allowed);
  // One more, since a run spends part of its time waiting.
  std::vector<std::jthread> threads(CPU_COUNT(&allowed) + 1);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      while (work()) {
      }
    });
  }
}

}  // namespace sensorium::experiment
