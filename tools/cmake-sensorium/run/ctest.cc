#include "tools/cmake-sensorium/run/ctest.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "rt/abi/experiment.h"
#include "tools/cmake-sensorium/launcher/ctest_variables.h"
#include "tools/cmake-sensorium/launcher/launch.h"
#include "tools/cmake-sensorium/run/ctest_files.h"
#include "tools/cmake-sensorium/run/verdicts.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr int kSomeTestsFailed = 8;

// Only the launcher switches recording on, so a program run to list its tests leaves no trace.
Command PlainCtest(const ShadowTree& tree, const CtestArguments& arguments) {
  const Project& project = tree.project();
  Command command{.arguments = {tree.ctest()},
                  .directory = project.shadow_dir,
                  .environment = project.WithEnvironment(NoRecordingEnvironment())};
  const std::string& configuration =
      tree.is_multi_config() ? tree.configuration() : arguments.configuration;
  if (!configuration.empty())
    command.arguments.insert(command.arguments.end(), {"-C", configuration});
  return command;
}

Command CtestAsAsked(const ShadowTree& tree, const CtestRun& run) {
  const Project& project = tree.project();
  Command command = PlainCtest(tree, run.arguments);
  Arguments& words = command.arguments;
  double timeout = DefaultTimeout(project.shadow_dir);
  if (const std::optional<TestPreset>& preset = project.test_preset) {
    words.insert(words.end(), {"--preset", preset->name, "--test-dir", project.shadow_dir,
                               "--overwrite", "BuildDirectory=" + project.shadow_dir.string()});
    command.directory = project.source_dir;
    command.environment = NoRecordingEnvironment();  // ctest adds the presets' variables.
    if (preset->timeout > 0) timeout = preset->timeout;
  }
  if (timeout > 0 && !run.arguments.sets_timeout) {
    words.insert(words.end(),
                 {"--timeout", absl::StrCat(std::lround(std::ceil(timeout * run.timeout_scale)))});
  }
  words.insert(words.end(), run.arguments.passed_on.begin(), run.arguments.passed_on.end());
  command.keep_stdin = true;
  command.keep_stderr = !run.arguments.quiet && !SameDestination(STDOUT_FILENO, STDERR_FILENO);
  // Launchers end their tests when ctest goes.
  command.interrupt_descendants = run.invocation == nullptr;
  return command;
}

// The library is named by a descriptor, since LD_PRELOAD can hold no path with a space.
void AddHooks(const CtestRun& run, const UniqueFd& preload, const Arguments& launcher,
              EnvironmentChanges& environment) {
  const std::string others = environment.contains("LD_PRELOAD")
                                 ? environment["LD_PRELOAD"].value_or("")
                                 : GetEnvironment("LD_PRELOAD");
  environment["LD_PRELOAD"] =
      absl::StrCat("/proc/", getpid(), "/fd/", preload.get(), others.empty() ? "" : ":", others);
  environment[kTimeoutPercentVariable] =
      absl::StrCat(std::lround(std::ceil(run.timeout_scale * 100)));
  if (!run.case_name.empty()) environment[kSkipVariable] = kCaseAbsentLine;
  for (const std::string& word : launcher) {
    environment[kLauncherVariable] =
        environment[kLauncherVariable].value_or("") + word + kEndOfWord;
  }
}

absl::Status PrepareFiles(const ShadowTree& tree, const CtestArguments& arguments) {
  SENSORIUM_TRY(ForwardCustomFiles(tree.project()));
  // Experiments are judged by the test's own properties.
  if (const fs::path hand_over = GetEnvironment(abi::kHandOverVariable); !hand_over.empty()) {
    Command list = PlainCtest(tree, arguments);
    list.arguments.emplace_back("--show-only=json-v1");
    list.keep_stderr = true;
    SENSORIUM_TRY(
        ReplaceFile(hand_over / abi::kTestListFile,
                    CaptureOutput(tree.view().ForTests(list)).value_or(CapturedOutput()).text));
  }
  if (!arguments.reruns_failed) return absl::OkStatus();
  return AdoptLastFailures(tree.project(), [&] {
    Command list = PlainCtest(tree, arguments);
    list.arguments.emplace_back("-N");
    return CaptureOutput(tree.view().ForTests(list)).value_or(CapturedOutput()).text;
  });
}

}  // namespace

absl::StatusOr<WaitStatus> RunCtest(const ShadowTree& tree, const Installation& installation,
                                    const CtestRun& run) {
  SENSORIUM_TRY(PrepareFiles(tree, run.arguments));
  Arguments launcher;
  std::optional<VerdictFiler> verdicts;
  if (run.invocation != nullptr) {
    LaunchRequest request = run.invocation->NewLaunchRequest();
    request.index = tree.project().state_dir() / "launches";
    SENSORIUM_TRY(RemoveAll(request.index));
    SENSORIUM_TRY(UpdateFile(request.index, ""));
    launcher = LauncherPrefix(installation.launcher(), request);
    verdicts.emplace(request.invocation_dir, request.index,
                     [&run](const fs::path& launch) { run.invocation->LaunchFinished(launch); });
  }
  const UniqueFd preload(open(installation.ctest_preload().c_str(), O_RDONLY | O_CLOEXEC));
  Command command = CtestAsAsked(tree, run);
  AddHooks(run, preload, launcher, command.environment);

  LineSplitter lines;
  int finished = 0;
  command.on_output = [&](std::string_view chunk) {
    ClearProgress();
    if (!run.arguments.quiet) WriteAll(STDOUT_FILENO, chunk);
    lines.Feed(chunk, [&](std::string_view line) {
      const std::optional<TestResult> result = ParseResultLine(line);
      if (result) ++finished;
      if (result && verdicts) verdicts->File(*result);
    });
    if (chunk.ends_with('\n')) ShowProgress(absl::StrCat("testing, ", finished, " done"));
  };
  ShowProgress("testing");
  absl::StatusOr<WaitStatus> status = RunCommand(tree.view().ForTests(command));
  ClearProgress();
  // A preset can silence ctest.
  if (verdicts && finished == 0 && status.ok()) {
    if (status->ok()) verdicts->FileRest({});
    if (status->code == kSomeTestsFailed)
      verdicts->FileRest(LastFailedTests(tree.project().shadow_dir));
  }
  if (verdicts && verdicts->AllLackedSelectedCase() && status.ok() && status->ok()) {
    return Problem(absl::StrCat("no test that was run has a case named '", run.case_name, "'"),
                   "Give the whole name, as the test framework prints it.");
  }
  return status;
}

}  // namespace sensorium::driver
