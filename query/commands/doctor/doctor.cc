#include "query/commands/doctor/doctor.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/commands/doctor/failed_run.h"
#include "query/commands/doctor/sarif.h"
#include "query/model/live/process_state.h"
#include "query/model/rerun_obstacle.h"
#include "query/model/scope.h"

namespace sensorium::query {
namespace {

using trace::InvocationMember;
using Kind = trace::Failure::Kind;

constexpr int64_t kBytesPerRow = 160;
constexpr int64_t kFewestRows = 8;
constexpr int64_t kMostRows = 500;
constexpr size_t kFailingCasesStored = 20;  // The recorder keeps little of those after them.
constexpr size_t kOthersListed = 6;
constexpr size_t kLongestCommand = 120;
constexpr int64_t kRowsOfSuggestedTree = 20;

trace::MaybeText CaseNameOf(const FailedTest& test) {
  return test.task ? trace::MaybeText(test.task->name) : std::nullopt;
}

// The one that `explain` explained. Otherwise an ending, since nothing came after it, or else the
// newest that has its evidence.
size_t ChooseTest(const std::vector<FailedTest>& tests,
                  const std::optional<trace::Explanation>& explanation) {
  for (size_t index = tests.size(); explanation && index-- > 0;) {
    if (CaseNameOf(tests[index]) == explanation->task) return index;
  }
  const auto ending = std::ranges::find_if(tests, [](const FailedTest& test) {
    return test.failure.kind == Kind::kFatal || test.failure.kind == Kind::kKilled;
  });
  if (ending != tests.end()) return ending - tests.begin();
  return std::min(tests.size(), kFailingCasesStored) - 1;
}

bool ShowsCallWithoutValues(const LeadUp& lead_up) {
  const auto lacks_values = [](const EarlierCall& earlier) {
    const Activation& call = earlier.activation;
    return trace::LacksValues(call.call) || (call.result && trace::LacksValues(*call.result));
  };
  return std::ranges::any_of(lead_up.direct, lacks_values) ||
         std::ranges::any_of(lead_up.deeper, lacks_values);
}

bool IsOfThisDirectory(const trace::RunMeta& meta) {
  const std::filesystem::path here = Normalized(".");
  const auto holds_it = [&](const std::optional<std::string>& base) {
    return base && !base->empty() && IsWithin(here, *base);
  };
  return holds_it(meta.root) || holds_it(meta.build_dir) || meta.driver_cwd == here ||
         meta.cwd == here;
}

// One store serves every project, and a command that records nothing leaves no trace. So the newest
// recording may not be the one that the user has in mind. Empty if nothing suggests that.
std::string OriginOf(Recording& recording) {
  const trace::RunMeta& meta = recording.meta();
  const bool is_here = IsOfThisDirectory(meta);
  if (!recording.reader().NamesProject() || (is_here && !recording.header().later_command))
    return "";
  std::vector<std::string> command = recording.language().InvocationCommand(meta);
  if (command.empty()) command = meta.argv;
  std::string project = meta.root.value_or("");
  if (project.empty()) project = meta.cwd.value_or("");
  return absl::StrCat(is_here ? "" : "ELSEWHERE: this run is of another project or directory, ",
                      is_here ? "" : project + "; ",
                      "recorded by: ", text::Clipped(text::ShellCommand(command), kLongestCommand));
}

class Consultation {
 public:
  Consultation(const trace::Store& store, Recording& recording, const DoctorRequest& request,
               const std::vector<InvocationMember>& family)
      : store_(store), recording_(recording), request_(request), family_(family) {
    answer_.run = recording.header();
    answer_.process = recording.meta();
    answer_.budget = request.budget;
    if (request.run.value_or("last") == "last") answer_.origin = OriginOf(recording);
  }

  absl::StatusOr<DoctorAnswer> Answer() && {
    SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording_, request_.task, std::nullopt));
    answer_.has_cases = !recording_.outline().tasks().empty();
    answer_.has_output = !recording_.meta().Lacks(trace::Capability::kOutput);
    answer_.cases_inferred_from = recording_.meta().cases_inferred_from;

    std::vector<FailedTest> tests = FindFailures(recording_);
    std::erase_if(tests, [&](const FailedTest& test) {
      return request_.task && (!test.task || !scope.HasTask(test.task->id));
    });
    const trace::Task* running = RunningCase();
    if (answer_.run.snapshot_of &&
        (!request_.task || (running != nullptr && scope.HasTask(running->id)))) {
      ExplainSnapshot(running, !tests.empty());
    } else if (!tests.empty()) {
      auto chosen = tests.begin() + static_cast<std::ptrdiff_t>(ChooseTest(tests, explanation_));
      for (auto test = tests.begin(); request_.failure_id && test != tests.end(); ++test) {
        if (LeadWithWantedFailure(*test)) chosen = test;
      }
      if (IsOneOfManyAlike(*chosen)) return std::move(answer_);
      Explain(*chosen);
      tests.erase(chosen);
    } else if (request_.task) {
      ExplainCaseWithoutFailure(recording_.outline().tasks().at(*scope.task_ids().rbegin()));
    } else {
      ExplainRunWithoutFailure();
    }
    if (!request_.task) ListOthers(tests);
    return std::move(answer_);
  }

 private:
  // Returns whether the test has it.
  bool LeadWithWantedFailure(FailedTest& test) {
    const auto other = std::ranges::find(test.others, request_.failure_id, &trace::Failure::id);
    if (other == test.others.end()) return test.failure.id == request_.failure_id;
    is_later_failure_ = other->after_event_id > test.failure.after_event_id;
    std::swap(test.failure, *other);
    explanation_.reset();
    return true;
  }

  void Explain(const FailedTest& test) {
    const int64_t rows = std::clamp(request_.budget / kBytesPerRow, kFewestRows, kMostRows);
    Diagnosis& found = answer_.diagnosis.emplace(Diagnose(recording_, test, rows));
    if (test.task) answer_.run = recording_.HeaderForCases({test.task->id});
    if (recording_.meta().untraced) return;
    if (recording_.language().HasVerdicts() && test.failure.kind != Kind::kSnapshot)
      answer_.comparison = CompareWithPassingRun(store_, recording_, found.window);
    if (test.failure.kind != Kind::kSnapshot) FindSuspects(found);
    answer_.value_path = FindValuePath(recording_, test, HintsForPath(found));
    answer_.fault = DescribeFault(store_, recording_, found);
    AddLeadUp(recording_, answer_.suspects, rows, found);
    if (test.failure.kind != Kind::kSnapshot && ShowsCallWithoutValues(found.lead_up))
      SuggestRecordingValues(test);
    if (test.failure.kind != Kind::kSnapshot) NoteOtherThreadsGaps(test, found.window);
    SuggestQueries(found);
  }

  PathHints HintsForPath(const Diagnosis& found) const {
    PathHints hints;
    for (const ShownSuspect& shown : answer_.suspects)
      hints.suspects.emplace_back(shown.code_ids.begin(), shown.code_ids.end());
    if (found.leaks && !found.leaks->found.empty())
      hints.leak_event = found.leaks->found.front().after_event_id;
    if (answer_.suspects.empty()) return hints;
    const ShownSuspect& first = answer_.suspects.front();
    const std::string change = first.suspect.cure.value_or(trace::Cure()).change;
    if (change == trace::Cure::kFlip || change == trace::Cure::kForce) {
      hints.decisive_line = first.suspect.line;
      hints.decisive_event = first.cure_event;
    }
    return hints;
  }

  void FindSuspects(const Diagnosis& found) {
    if (explanation_ && explanation_->task == CaseNameOf(found.test))
      answer_.explanation = explanation_;
    std::map<int64_t, Edit> edits;
    if (const auto& comparison = answer_.comparison) {
      const std::string& id = comparison->passing_run;
      if (const auto passing = Recording::Open({{id, store_.TracePath(id)}, id, {}}); passing.ok())
        edits = FindEdits(recording_, **passing);
    }
    const Spectrum spectrum =
        ReadSpectrum(recording_, found.window.task_id, family_,
                     is_later_failure_ ? std::optional(found.window.last_event_id) : std::nullopt);
    answer_.ranking = RankFunctions(recording_, found, spectrum, edits);
    std::vector<trace::Suspect> suspects;
    if (answer_.explanation) {
      suspects = answer_.explanation->suspects;
    } else if (found.unknown != Diagnosis::Unknown::kCase) {
      for (const RankedFunction& function :
           answer_.ranking.functions | std::views::take(kMostSuspects))
        suspects.push_back(function.suspect);
    }
    // An explanation may have found the case, but the run still does not show which calls were its.
    const bool is_placed = found.unknown != Diagnosis::Unknown::kCase;
    answer_.suspects =
        ShowSuspects(store_, recording_, is_placed ? found.window : Window{1, 0}, suspects);
  }

  // A script that starts one process for each example fails for one of them, though all exit with
  // 0. They are then all marked as failed, unless its report showed which.
  bool IsOneOfManyAlike(const FailedTest& test) {
    if (test.task || test.failure.kind != Kind::kExit || test.failure.text != "exit 0")
      return false;
    bool are_all_failed = true;
    for (const InvocationMember& member : family_) {
      if (member.meta.parent_run || member.meta.mpi_rank ||
          member.meta.ctest_test != answer_.process.ctest_test)
        continue;
      ++answer_.processes_of_test;
      are_all_failed &= member.meta.failed;
    }
    if (answer_.processes_of_test < 2 || !are_all_failed ||
        request_.run.value_or("last") == answer_.run.id) {
      if (are_all_failed) answer_.processes_of_test = 0;
      return false;
    }
    answer_.diagnosis = {.test = test, .unknown = Diagnosis::Unknown::kProcess};
    answer_.next_commands = {Suggestion("runs", {}).Text()};
    return true;
  }

  // The failure's own thread has its last calls rescued. Another's may be among those only counted.
  void NoteOtherThreadsGaps(const FailedTest& test, const Window& window) {
    for (const trace::Segment& segment : recording_.outline().segments()) {
      if (segment.thread_id != window.thread_id && segment.task_id == window.task_id)
        answer_.other_threads_calls_not_stored += segment.calls - segment.stored_calls;
    }
    if (answer_.other_threads_calls_not_stored > 0 && !answer_.rerecord_command)
      SuggestRecordingValues(test);
  }

  const trace::Task* RunningCase() {
    for (const auto& [id, task] : std::views::reverse(recording_.outline().tasks())) {
      if (!task.verdict) return &task;
    }
    return nullptr;
  }

  // Where the program stood, which is no failure.
  void ExplainSnapshot(const trace::Task* running, bool has_failed_cases) {
    const int64_t thread = running != nullptr ? running->thread_id : recording_.MainThread();
    FailedTest moment = {running != nullptr ? std::optional(*running) : std::nullopt,
                         PlacesOfThreads(recording_)[thread]};
    moment.failure.kind = Kind::kSnapshot;
    moment.failure.thread_id = thread;
    moment.failure.after_event_id = recording_.reader().EventCount();
    if (running != nullptr) moment.failure.task_id = running->id;
    // The case that is running may have gone on past a failed assertion.
    std::ranges::copy_if(
        recording_.outline().failures(), std::back_inserter(moment.others),
        [&](const trace::Failure& one) { return one.task_id == moment.failure.task_id; });
    for (trace::Failure& other : moment.others) {
      if (other.file) other.file = ShortPath(recording_, *other.file);
    }
    answer_.status =
        has_failed_cases || !moment.others.empty() ? ExitStatus::kYes : ExitStatus::kUndecided;
    Explain(moment);
  }

  void ExplainRunWithoutFailure() {
    const std::optional<std::string> doubt = DoubtAboutVerdict(recording_);
    answer_.status = StatusOfEmptyAnswer(doubt.has_value());
    if (doubt) {
      answer_.finding = "no failure is on record, but the verdict is unknown: " + *doubt;
    } else if (!request_.run && family_.size() > 1) {
      answer_.finding = absl::StrCat("nothing failed in this run, or in the ", family_.size() - 1,
                                     " recorded along with it");
    } else if (answer_.process.parent_run && !recording_.outline().failures().empty()) {
      answer_.finding = absl::StrCat(
          "nothing failed: this child ended with ", recording_.outline().failures().back().text,
          ", which its parent, run ", *answer_.process.parent_run, ", did not mind");
    } else if (const auto& endings = recording_.outline().failures();
               !endings.empty() && endings.back().kind == Kind::kFatal) {
      answer_.finding =
          absl::StrCat("its test passed, though this process ended with ", endings.back().text);
    } else {
      answer_.finding = "nothing failed in this run";
    }
  }

  void ExplainCaseWithoutFailure(const trace::Task& task) {
    answer_.run = recording_.HeaderForCases({task.id});
    if (!recording_.language().HasVerdicts()) {
      const std::optional<std::string> doubt = DoubtAboutVerdict(recording_);
      answer_.status = StatusOfEmptyAnswer(doubt.has_value());
      answer_.finding =
          absl::StrCat("no failure is on record in ", task.name, doubt ? ", but " + *doubt : "");
      return;
    }
    if (task.verdict == "passed" || task.verdict == "skipped") {
      answer_.status = ExitStatus::kNo;
      answer_.finding =
          absl::StrCat("nothing failed in ", task.name, ": it was judged ", *task.verdict);
      return;
    }
    Explain({task, EndOf(recording_, &task)});
    answer_.status = ExitStatus::kUndecided;
    answer_.finding = absl::StrCat(task.name, ": its verdict is unknown",
                                   answer_.process.failed ? ", and the process failed" : "");
  }

  void SuggestRecordingValues(const FailedTest& test) {
    const absl::StatusOr<Scope> scope = Scope::Select(
        recording_, test.task ? std::optional(test.task->name) : std::nullopt, std::nullopt);
    if (!scope.ok()) return;
    if (const std::optional<Shortfall> shortfall = scope->FindShortfall(/*partial_rows=*/1))
      answer_.rerecord_command = shortfall->remedy;
  }

  // A call's caller, unless that is the whole test.
  trace::OptionalInt WithItsContext(trace::OptionalInt frame_id, const Window& window) {
    const std::optional<trace::Frame> frame = recording_.reader().FindFrame(frame_id);
    return frame && frame->parent_id && frame->parent_id != window.test_frame_id ? frame->parent_id
                                                                                 : frame_id;
  }

  void SuggestQueries(const Diagnosis& found) {
    const std::string& run = answer_.run.reference;
    std::vector<std::string>& next = answer_.next_commands;
    const trace::Task* task = recording_.outline().FindTask(found.window.task_id);
    const std::optional<std::string> task_name =
        task != nullptr ? std::optional(task->name) : std::nullopt;
    const bool stopped_in_frame =
        !found.stack.empty() &&
        (found.test.failure.kind != Kind::kAssertion || found.stack_is_of_raise);
    if (!answer_.explanation && answer_.status == ExitStatus::kYes &&
        found.test.failure.kind != Kind::kSnapshot && !ObstacleToRerun(recording_)) {
      next.push_back(Suggestion("explain", {run}).Flag("--task", request_.task).Text());
    }
    trace::OptionalInt key_call;
    if (!found.lead_up.direct.empty()) key_call = found.lead_up.direct.back().activation.frame.id;
    if (!answer_.suspects.empty()) {
      if (const auto& call = answer_.suspects.front().call) key_call = call->frame.id;
    }
    if (const auto frame = stopped_in_frame ? found.stack.front().activation.frame.id : key_call) {
      next.push_back(Suggestion("frame", {run, absl::StrCat("f", *frame)})
                         .Flag("--limit", kRowsOfSuggestedTree)
                         .Text());
    }
    Suggestion tree("tree", {run});
    // After a crash, the calls that returned are the ones that went well.
    if (const trace::OptionalInt root =
            stopped_in_frame ? found.stack[found.stack.size() > 2 ? 1 : 0].activation.frame.id
                             : WithItsContext(key_call, found.window)) {
      tree.Flag("--root", absl::StrCat("f", *root)).Flag("--limit", kRowsOfSuggestedTree);
    } else {
      tree.Flag("--task", task_name);
    }
    next.push_back(tree.Text());
    if (!found.dropped.empty() || found.first_raise)
      next.push_back(Suggestion("exceptions", {run}).Flag("--task", task_name).Text());
  }

  // Its children first, then its other cases, then the invocation's other runs.
  void ListOthers(const std::vector<FailedTest>& own) {
    const auto is_child = [&](const InvocationMember& member) {
      return member.meta.parent_run == answer_.run.id;
    };
    for (const InvocationMember& member : family_) {
      if (is_child(member)) ListFailuresOf(member);
    }
    for (const FailedTest& test : own) List({answer_.run.id, answer_.process, test});
    for (const InvocationMember& member : family_) {
      if (!is_child(member) && member.run.run.id != answer_.run.id) ListFailuresOf(member);
    }
    if (answer_.others.empty()) return;
    const OtherFailure& first = answer_.others.front();
    const bool is_here = first.run == answer_.run.id;
    if (!is_here || first.test.task) {
      answer_.next_commands.push_back(
          Suggestion("doctor", {is_here ? answer_.run.reference : first.run})
              .Flag("--task", is_here ? std::optional(first.test.task->name) : std::nullopt)
              .Text());
    }
    const std::optional<std::string>& invocation = recording_.meta().invocation;
    if (answer_.others.size() > 1) {
      answer_.next_commands.push_back(
          Suggestion("failures",
                     {invocation && family_.size() > 1 ? *invocation : answer_.run.reference})
              .Text());
    }
  }

  void ListFailuresOf(const InvocationMember& member) {
    if (member.meta.IsMarkedPassed()) return;
    const auto recording = Recording::Open(member.run);
    if (!recording.ok()) return;
    for (FailedTest& test : FindFailures(**recording)) {
      // Its parent's exit status only sums up the failed cases.
      if (answer_.process.parent_run == member.run.run.id && answer_.has_cases &&
          test.failure.kind == Kind::kExit) {
        continue;
      }
      OtherFailure other = {member.run.run.id, member.meta, std::move(test)};
      if (other.process.parent_run == answer_.run.id && answer_.others.size() < kOthersListed) {
        other.stack = StackAt(**recording, other.test.failure);
      }
      List(std::move(other));
    }
  }

  void List(OtherFailure other) {
    if (answer_.others.size() < kOthersListed) {
      answer_.others.push_back(std::move(other));
    } else {
      ++answer_.others_not_listed;
    }
  }

  const trace::Store& store_;
  Recording& recording_;
  const DoctorRequest& request_;
  const std::vector<InvocationMember>& family_;
  bool is_later_failure_ = false;
  std::optional<trace::Explanation> explanation_ =
      request_.explanation ? request_.explanation : trace::Explanation::Of(recording_.details());
  DoctorAnswer answer_;
};

}  // namespace

Signature DoctorRequest::Describe() {
  return {"doctor",
          "Explain a failure: what failed, where, and the values that led there",
          {{"run", &run, "A run or an invocation; without one, the newest invocation", "RUN"},
           TaskParameter(task),
           {"--budget", &budget, "Answer in at most this many bytes", "BYTES"},
           SarifParameter(sarif)},
          {"sensorium doctor", "sensorium doctor last --task Cart.AddsUp --budget 8192"}};
}

absl::StatusOr<DoctorAnswer> DoctorRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--budget", budget, 1));
  SENSORIUM_ASSIGN(const auto resolved, trace::ResolveRunOrInvocation(store, run.value_or("last")));
  trace::ResolvedRun failed_run = resolved.runs.back();
  const std::vector<InvocationMember> family = FamilyOf(store, failed_run);
  if (const auto* chosen = !run || resolved.invocation ? ChooseFailedRun(family, task) : nullptr) {
    failed_run.run = chosen->run.run;
    failed_run.reference = chosen->run.reference;
  }
  SENSORIUM_ASSIGN(const auto recording, Recording::Open(failed_run));
  absl::StatusOr<DoctorAnswer> answer = Consultation(store, *recording, *this, family).Answer();
  SENSORIUM_TRY(recording->reader().status());
  if (answer.ok() && sarif) SENSORIUM_TRY(WriteSarif(*sarif, store, *answer));
  return answer;
}

absl::StatusOr<std::unique_ptr<Recording>> OpenRunOf(const DoctorAnswer& answer) {
  return Recording::Open({{answer.run.id, answer.run.path}, answer.run.reference, {}});
}

template std::unique_ptr<Command> MakeCommand<DoctorRequest>();

}  // namespace sensorium::query
