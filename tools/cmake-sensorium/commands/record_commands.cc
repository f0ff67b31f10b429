#include "tools/cmake-sensorium/commands/record_commands.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/programs.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "query/trace/store/run_reference.h"
#include "query/trace/store/store.h"
#include "tools/cmake-sensorium/commands/closing_lines.h"
#include "tools/cmake-sensorium/run/ctest.h"
#include "tools/cmake-sensorium/run/failure_reruns.h"
#include "tools/cmake-sensorium/run/invocation.h"
#include "tools/cmake-sensorium/shadow/build_log.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/tree_locks.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr int kFailedTestStatus = 8;  // As ctest has it.

// Everything that can be found wrong without touching the shadow tree.
struct Prerequisites {
  Project project;
  Installation installation;
  Clang clang;
  CtestArguments ctest;
};

// Reports every problem, and not only the first.
std::optional<Prerequisites> CheckPrerequisites(const Options& options, const trace::Store& store) {
  const absl::StatusOr<Project> project = FindProject(
      options.location,
      options.subcommand == Subcommand::kTest ? PresetKind::kTest : PresetKind::kConfigure);
  const absl::StatusOr<Installation> installation = FindInstallation();
  // The installation says which Clang it needs.
  const absl::StatusOr<Clang> clang =
      installation.ok() ? FindClang(*installation, project.ok() ? project->state_dir() : fs::path())
                        : Clang();
  const absl::StatusOr<CtestArguments> ctest = ParseCtestArguments(
      options.subcommand == Subcommand::kTest ? options.passed_on : Arguments());
  const absl::Status writable = options.record ? store.PrepareForWriting() : absl::OkStatus();
  for (const absl::Status& status :
       {project.status(), installation.status(), clang.status(), ctest.status(), writable}) {
    if (!status.ok()) ReportFailure(status);
  }
  if (!project.ok() || !installation.ok() || !clang.ok() || !ctest.ok() || !writable.ok()) {
    return std::nullopt;
  }
  return Prerequisites{*project, *installation, *clang, *ctest};
}

convert::InvocationRecord RecordOf(const Options& options) {
  convert::InvocationRecord record;
  record.command = options.as_typed;
  record.command.insert(record.command.begin(), "cmake-sensorium");
  record.cwd = Normalized(".");
  record.retain = options.retain;
  record.max_bytes = options.max_bytes;
  record.case_name = options.case_name;
  record.test_fns = options.test_fns;
  record.focus = options.shadow.focus;
  record.window = options.shadow.window;
  record.refocus_of = options.refocus_of;
  record.stop_after = options.stop_after;
  record.timeout_scale = options.shadow.timeout_scale;
  return record;
}

void NameSettings(const Options& options) {
  if (!options.from_settings.empty())
    Say("from sensorium.toml: " + QuoteWords(options.from_settings));
}

// With no invocation it is not recorded.
Command ProgramCommand(Arguments arguments, const Installation& installation,
                       const Invocation* invocation, EnvironmentChanges environment) {
  if (invocation != nullptr) {
    LaunchRequest request = invocation->NewLaunchRequest();
    request.command = std::move(arguments);
    arguments = LauncherArguments(installation.launcher(), request);
  }
  return {.arguments = arguments, .environment = std::move(environment), .keep_stdin = true};
}

absl::StatusOr<WaitStatus> RunProgram(const Command& command) {
  absl::StatusOr<WaitStatus> status = RunCommand(command);
  StartFreshLine();
  return status;
}

// A rerun deletes nothing, since the run that it repeats is still being read.
void LimitStore(const Options& options) {
  if (!options.refocus_of.empty()) return;
  if (options.store_limit.empty()) {
    const trace::Store store(trace::Store::DefaultRoot());
    if (const std::optional<std::string> line = LargeStoreLine(store.BytesOfTraces())) Say(*line);
    return;
  }
  const absl::StatusOr<CapturedOutput> gc =
      CaptureOutput({{FindDriver("sensorium"), "gc", "--max-bytes", options.store_limit}});
  if (!gc.ok()) ReportFailure(gc.status());
  for (const std::string& line : StoreLimitLines(gc.ok() ? gc->text : "")) Say(line);
}

convert::ConversionReport Conclude(const Options& options, Invocation* invocation,
                                   bool anything_ran) {
  if (!options.record) return {};
  convert::ConversionReport report =
      invocation != nullptr ? invocation->Finish() : convert::ConversionReport();
  // Otherwise `last` would pass an older run off as this command's.
  if (report.traces.empty() && options.subcommand != Subcommand::kBuild) {
    ReplaceFile(trace::Store::DefaultRoot() / trace::kTracelessCommandFile,
                "cmake-sensorium " + options.as_typed.front())
        .IgnoreError();
  }
  if (!report.traces.empty()) LimitStore(options);
  const std::vector<std::string> lines = ClosingLines(report);
  for (const std::string& line : lines) Say(line);
  if (lines.empty() && anything_ran) Say("no traces: no program with traced code ran");
  return report;
}

// Whether --case names a case, and something was started that could have it.
bool SeeksCase(const Options& options, const Invocation* invocation) {
  return !options.case_name.empty() && invocation != nullptr && invocation->HasLaunched();
}

// Says so if that case never ran, which turns a success into the driver's failure.
int CheckCaseRan(const Options& options, const convert::ConversionReport& report, int exit_status) {
  if (!report.errors.empty() ||
      std::ranges::any_of(report.traces, &convert::TraceSummary::has_selected_case)) {
    return exit_status;
  }
  const int refusal = ReportFailure(
      Problem(absl::StrCat("no case named '", options.case_name, "' ran"),
              "Give the whole name, as `sensorium info` lists it after a run without --case."));
  return exit_status == 0 ? refusal : exit_status;
}

// A harness that forks has its failed case in a child.
void ExplainFirstFailure(const convert::ConversionReport& report) {
  const auto has_case = [](const convert::TraceSummary& trace) {
    return trace.failed && !trace.failed_cases.empty();
  };
  auto first = std::ranges::find_if(report.traces, &convert::TraceSummary::failed);
  if (first == report.traces.end()) return;
  const auto with_case = std::find_if(first, report.traces.end(), has_case);
  if (with_case != report.traces.end() && with_case->test_name == first->test_name)
    first = with_case;
  Arguments words = {FindDriver("sensorium"), "explain", first->run_id};
  if (has_case(*first)) words.push_back("--task=" + first->failed_cases.front());
  const InterruptScope interruptible;  // It answers with what it has found.
  if (const absl::StatusOr<WaitStatus> ran = RunCommand({.arguments = words}); !ran.ok())
    ReportFailure(ran.status());
}

class Session {
 public:
  Session(const Options& options, const trace::Store& store, const Prerequisites& found,
          ShadowTree& tree)
      : options_(options), store_(store), found_(found), tree_(tree) {}

  // Returns the exit status of ctest or of the program.
  absl::StatusOr<int> BuildAndRun() {
    const InterruptScope interruptible;
    SENSORIUM_TRY(tree_.Configure());
    std::vector<std::string> targets = options_.targets;
    for (const std::string& target : targets) SENSORIUM_TRY(tree_.CheckTarget(target));
    Arguments program = options_.passed_on;
    if (options_.subcommand == Subcommand::kRun) {
      SENSORIUM_ASSIGN(const fs::path executable, tree_.ExecutableOf(options_.run_target));
      program.insert(program.begin(), executable);
      targets.push_back(options_.run_target);
    }
    if (options_.record) SENSORIUM_TRY(StartInvocation());
    if (absl::Status built = Build(targets); !built.ok()) {
      if (!absl::IsFailedPrecondition(built) || !ReportTestRunByBuild()) return built;
      return options_.subcommand == Subcommand::kTest ? kFailedTestStatus : kDriverFailure;
    }
    if (options_.subcommand == Subcommand::kBuild) {
      Say("built in " + found_.project.shadow_dir.string());
      return 0;
    }
    SENSORIUM_ASSIGN(const WaitStatus status,
                     options_.subcommand == Subcommand::kRun ? Run(program) : Test());
    if (LostTheTestToRerun()) {
      return Problem("ctest no longer has the test to run again", "List its tests with ctest -N.");
    }
    ran_ = true;
    return status.AsShellStatus();
  }

  bool SoughtCase() const { return ran_ && SeeksCase(options_, invocation_.get()); }

  // Also after a failed build, which may have run a failing program.
  convert::ConversionReport Convert() { return Conclude(options_, invocation_.get(), ran_); }

 private:
  absl::StatusOr<WaitStatus> Run(const Arguments& program) {
    const Command command = tree_.view().ForTests(
        ProgramCommand(program, found_.installation, invocation_.get(),
                       found_.project.WithEnvironment(NoRecordingEnvironment())));
    tree_.UnlockBuilding();
    return RunProgram(command);
  }

  absl::StatusOr<WaitStatus> Test() {
    SENSORIUM_ASSIGN(const UniqueFd lock, LockForTesting(found_.project));
    tree_.UnlockBuilding();
    const bool reruns = invocation_ != nullptr && options_.retain == convert::Retain::kFailures;
    if (reruns) ExpectReruns(invocation_->directory());
    absl::StatusOr<WaitStatus> status = RunCtest(
        tree_, found_.installation,
        {found_.ctest, options_.shadow.timeout_scale, options_.case_name, invocation_.get()});
    // Still under the lock, so the programs are the same.
    if (reruns && status.ok() && !status->ok()) RerunFailures(invocation_->directory());
    return status;
  }

  bool LostTheTestToRerun() const {
    return !options_.refocus_of.empty() && invocation_ != nullptr && !invocation_->HasLaunched() &&
           std::ranges::count(options_.passed_on, "-N") == 0;
  }

  absl::Status StartInvocation() {
    convert::InvocationRecord record = RecordOf(options_);
    record.source_dir = found_.project.source_dir;
    record.build_dir = found_.project.build_dir;
    record.compiler = "clang " + found_.clang.version;
    record.symbolizer = found_.clang.symbolizer;
    record.build_type = tree_.configuration();
    record.include = options_.shadow.include;
    record.exclude = options_.shadow.exclude;

    SENSORIUM_ASSIGN(invocation_, Invocation::Start(store_, std::move(record)));
    return absl::OkStatus();
  }

  absl::Status Build(const std::vector<std::string>& targets) {
    if (invocation_ == nullptr) return tree_.Build(targets, {NoRecordingEnvironment(), {}, {}});
    const absl::StatusOr<BuildObserver> observer = invocation_->ObserveBuild();
    return observer.ok() ? tree_.Build(targets, *observer) : observer.status();
  }

  // False if the build stopped for another reason.
  bool ReportTestRunByBuild() const {
    if (invocation_ == nullptr || invocation_->program_failed_in_build().empty()) return false;
    const std::string log = ReadFile(tree_.build_log()).value_or("");
    if (HasClangError(log)) return false;
    Say(absl::StrCat("a test failed: the build runs ", invocation_->program_failed_in_build(),
                     ", and stopped there:", EndOfLog(log), "\n  The whole log is ",
                     tree_.build_log().string()));
    return true;
  }

  const Options& options_;
  const trace::Store& store_;
  const Prerequisites& found_;
  ShadowTree& tree_;
  std::unique_ptr<Invocation> invocation_;
  bool ran_ = false;
};

}  // namespace

int RecordCommand(const Options& options) {
  NameSettings(options);
  const trace::Store store(trace::Store::DefaultRoot());
  const std::optional<Prerequisites> found = CheckPrerequisites(options, store);
  if (!found) return kDriverFailure;
  if (found->project.build_dir.empty()) {
    Say(absl::StrCat(
        found->project.source_dir.string(), " is not a build tree, so it is configured afresh",
        found->project.preset ? "" : "; to use a build tree's options, name it with -B"));
  }
  ShadowOptions shadow = options.shadow;
  shadow.store = Normalized(store.root());
  if (shadow.configuration.empty()) shadow.configuration = found->ctest.configuration;
  if (shadow.configuration.empty() && found->project.test_preset)
    shadow.configuration = found->project.test_preset->configuration;
  const absl::StatusOr<std::unique_ptr<ShadowTree>> tree =
      ShadowTree::Open(found->project, found->installation, found->clang, std::move(shadow));
  if (!tree.ok()) return ReportFailure(tree.status());

  Session session(options, store, *found, **tree);
  const absl::StatusOr<int> result = session.BuildAndRun();
  int exit_status = result.ok() ? *result : ReportFailure(result.status());
  if (absl::IsCancelled(result.status())) exit_status = 128 + InterruptSignal();
  (*tree)->UnlockBuilding();
  const bool sought_case = session.SoughtCase();
  const convert::ConversionReport report = session.Convert();
  if (sought_case) exit_status = CheckCaseRan(options, report, exit_status);
  // A rerun has the command line of the run that it repeats.
  if (options.explain && options.refocus_of.empty() && InterruptSignal() == 0)
    ExplainFirstFailure(report);
  return exit_status;
}

int ExecCommand(const Options& options) {
  NameSettings(options);
  const absl::StatusOr<Installation> installation = FindInstallation();
  if (!installation.ok()) return ReportFailure(installation.status());
  std::unique_ptr<Invocation> invocation;
  if (options.record) {
    const trace::Store store(trace::Store::DefaultRoot());
    if (const absl::Status writable = store.PrepareForWriting(); !writable.ok())
      return ReportFailure(writable);
    convert::InvocationRecord record = RecordOf(options);
    if (const absl::StatusOr<Clang> clang = FindClang(*installation); clang.ok())
      record.symbolizer = clang->symbolizer;
    absl::StatusOr<std::unique_ptr<Invocation>> started =
        Invocation::Start(store, std::move(record));
    if (!started.ok()) return ReportFailure(started.status());
    invocation = *std::move(started);
  }
  const absl::StatusOr<WaitStatus> status = [&] {
    const InterruptScope interruptible;
    return RunProgram(ProgramCommand(options.passed_on, *installation, invocation.get(),
                                     NoRecordingEnvironment()));
  }();
  const bool sought_case = SeeksCase(options, invocation.get());
  const convert::ConversionReport report = Conclude(options, invocation.get(), status.ok());
  if (!status.ok()) return ReportFailure(status.status());
  return sought_case ? CheckCaseRan(options, report, status->AsShellStatus())
                     : status->AsShellStatus();
}

}  // namespace sensorium::driver
