#include "tools/cmake-sensorium/run/ctest.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/run/launch.h"
#include "tools/cmake-sensorium/run/verdicts.h"
#include "tools/cmake-sensorium/support/console.h"
#include "tools/cmake-sensorium/support/errors.h"

namespace sensorium::driver {
namespace {

// A bracket argument, in which CMake interprets nothing.
std::string CMakeLiteral(const std::string& text) {
  std::string equals = "=";
  while (absl::StrContains(text + "]", absl::StrCat("]", equals, "]"))) equals += '=';
  return absl::StrCat("[", equals, "[", text, "]", equals, "]");
}

std::string Include(const fs::path& file) {
  return absl::StrCat("include(", CMakeLiteral(file), " OPTIONAL)\n");
}

std::string TestFile(const ShadowTree& tree, const Installation& installation,
                     const Arguments& launcher, double timeout_scale) {
  std::string launcher_code;
  for (const std::string& word : launcher) absl::StrAppend(&launcher_code, " ", CMakeLiteral(word));
  const Project& project = tree.project();
  return absl::StrCat(
      "set(_sensorium_launcher ", CMakeLiteral(launcher_code), ")\n",
      "set(_sensorium_timeout_percent ", std::lround(std::ceil(timeout_scale * 100)), ")\n",
      Include(project.state_dir() / absl::StrCat("moved-outputs-", tree.configuration(), ".cmake")),
      Include(installation.test_hooks()), "subdirs(", CMakeLiteral(project.shadow_dir), ")\n");
}

// ctest reads these only from the directory that it starts in.
absl::Status ForwardSettings(const fs::path& shadow_dir, const fs::path& directory,
                             double timeout_scale) {
  SENSORIUM_TRY(UpdateFile(
      directory / "CTestCustom.cmake",
      Include(shadow_dir / "CTestCustom.cmake") + Include(shadow_dir / "CTestCustom.ctest")));
  static const RE2 kDefaultTimeout(R"((?m)^TimeOut: *([\d.]+))", RE2::Latin1);
  const std::string settings = ReadFile(shadow_dir / "DartConfiguration.tcl").value_or("");
  double seconds = 0;
  if (!RE2::PartialMatch(settings, kDefaultTimeout, &seconds)) {
    return RemoveAll(directory / "DartConfiguration.tcl");
  }
  return UpdateFile(
      directory / "DartConfiguration.tcl",
      absl::StrCat("TimeOut: ", std::lround(std::ceil(seconds * timeout_scale)), "\n"));
}

}  // namespace

absl::StatusOr<CtestArguments> ParseCtestArguments(const Arguments& arguments) {
  static const RE2 kTakesFile(
      "-O|--(output-(log|junit)|resource-spec-file|(tests|exclude)-from-file)");
  static const RE2 kLeavesTheShadowTree("--(test-dir|preset|build-and-test)(=.*)?");
  CtestArguments parsed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const bool has_next = i + 1 < arguments.size();
    if (RE2::FullMatch(word, kLeavesTheShadowTree)) {
      return Problem(absl::StrCat("ctest's ", word, " would run tests outside the shadow tree"),
                     "Name the build tree with -B, and choose tests with -R or -L.");
    }
    if (word == "-Q" || word == "--quiet") {
      parsed.quiet = true;
    } else if ((word == "-C" || word == "--build-config") && has_next) {
      parsed.configuration = arguments[++i];
    } else if (RE2::FullMatch(word, kTakesFile) && has_next) {
      parsed.passed_on.insert(parsed.passed_on.end(), {word, Normalized(arguments[++i])});
    } else {
      parsed.passed_on.push_back(word);
    }
  }
  return parsed;
}

absl::StatusOr<ExitStatus> RunCtest(const ShadowTree& tree, const Installation& installation,
                                    const CtestArguments& arguments, double timeout_scale,
                                    Invocation* invocation) {
  // It persists, with the Testing/ directory that --rerun-failed reads.
  const fs::path directory = tree.project().state_dir() / "ctest";
  const fs::path index = directory / "launches";
  SENSORIUM_TRY(CreateDirectories(directory));
  SENSORIUM_TRY(RemoveAll(index));
  SENSORIUM_TRY(UpdateFile(index, ""));
  Arguments launcher;
  std::optional<VerdictFiler> verdicts;
  if (invocation != nullptr) {
    LaunchRequest request = invocation->NewLaunchRequest();
    request.index = index;
    launcher = LauncherPrefix(installation.launcher(), request);
    verdicts.emplace(request.invocation_dir, index,
                     [invocation](const fs::path& launch) { invocation->LaunchFinished(launch); });
  }
  SENSORIUM_TRY(UpdateFile(directory / "CTestTestfile.cmake",
                           TestFile(tree, installation, launcher, timeout_scale)));
  SENSORIUM_TRY(ForwardSettings(tree.project().shadow_dir, directory, timeout_scale));

  // Only the launcher switches recording on, so a program run to list its tests leaves no trace.
  Command command{
      .arguments = {tree.ctest()},
      .directory = directory,
      .environment = tree.project().WithEnvironment(NoRecordingEnvironment()),
      .keep_stdin = true,
      .keep_stderr = !arguments.quiet && !SameDestination(STDOUT_FILENO, STDERR_FILENO)};
  // Launchers end their tests when ctest goes.
  command.interrupt_descendants = invocation == nullptr;
  const std::string& configuration =
      tree.is_multi_config() ? tree.configuration() : arguments.configuration;
  if (!configuration.empty())
    command.arguments.insert(command.arguments.end(), {"-C", configuration});
  command.arguments.insert(command.arguments.end(), arguments.passed_on.begin(),
                           arguments.passed_on.end());

  LineSplitter lines;
  int finished = 0;
  command.on_output = [&](std::string_view chunk) {
    ClearProgress();
    if (!arguments.quiet) WriteAll(STDOUT_FILENO, chunk);
    lines.Feed(chunk, [&](std::string_view line) {
      const std::optional<TestResult> result = ParseResultLine(line);
      if (result) ++finished;
      if (result && verdicts) verdicts->File(*result);
    });
    if (chunk.ends_with('\n')) ShowProgress(absl::StrCat("testing, ", finished, " done"));
  };
  ShowProgress("testing");
  absl::StatusOr<ExitStatus> status = RunCommand(command);
  ClearProgress();
  return status;
}

}  // namespace sensorium::driver
