// lib/sensorium/compiler-wrapper; see compiler_wrapper.h.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/flag_checker.h"
#include "tools/cmake-sensorium/shadow/run_paths.h"
#include "tools/cmake-sensorium/shadow/unit_index.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// Checks also run during a build: when it configures again, and in an ExternalProject. CMake runs
// them under CMakeFiles/, and no step of a build.
bool IsCheck(const WrapperSettings& settings) {
  const fs::path place = Resolved(".").lexically_relative(Resolved(settings.shadow_dir));
  return !GetEnvironment(kConfiguringVariable).empty() ||
         std::find(place.begin(), place.end(), "CMakeFiles") != place.end();
}

std::multiset<std::string> AmbientFlagsHere(const CompilerCommand& command) {
  if (Normalized(".").filename().string().starts_with("CompilerId")) {
    return {command.words.begin(), command.words.end()};
  }
  return AmbientFlags(ReadFile("CMakeLists.txt").value_or(""));
}

// With its response files expanded, a command may be too long for the kernel.
Arguments WithResponseFile(const Arguments& arguments) {
  const int fd = memfd_create("arguments", 0);
  if (fd < 0 || !WriteAll(fd, QuoteWords({arguments.begin() + 1, arguments.end()})))
    return arguments;
  return {arguments[0], absl::StrCat("@/proc/self/fd/", fd)};
}

// Returns only if Clang could not be started.
int ExecClang(const Arguments& arguments) {
  int error = Exec(arguments[0], arguments);
  if (error == E2BIG) error = Exec(arguments[0], WithResponseFile(arguments));
  Say(absl::StrCat("cannot start ", arguments[0], ": ", std::strerror(error)));
  return kDriverFailure;
}

// The output gets the time at which Clang started, so that a source which is saved while Clang runs
// is the newer of the two.
int Compile(Arguments arguments, const fs::path& output) {
  const fs::path index = output.string() + ".index";
  if (output.extension() == ".o")
    arguments.push_back("-fplugin-arg-sensorium-index=" + index.string());
  const fs::file_time_type start = fs::file_time_type::clock::now();
  const pid_t clang = fork();
  if (clang == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(ExecClang(arguments));
  }
  int wait_status = 0;
  if (clang < 0 || waitpid(clang, &wait_status, 0) != clang) {
    return ReportFailure(absl::ErrnoToStatus(errno, "cannot run " + arguments[0]));
  }
  const WaitStatus status = WaitStatus::FromWaitStatus(wait_status);
  const std::optional<std::string> text = ReadFile(index);
  unlink(index.c_str());
  if (!status.ok()) return status.AsShellStatus();
  if (const absl::Status attached = text ? AttachIndex(output, *text) : absl::OkStatus();
      !attached.ok()) {
    unlink(output.c_str());
    return ReportFailure(attached);
  }
  std::error_code ignored;
  if (IsFile(output)) fs::last_write_time(output, start, ignored);
  return 0;
}

int Main(Arguments arguments) {
  std::optional<WrapperSettings> settings = ConsumeWrapperSettings(arguments);
  if (!settings) {
    Say("compiler-wrapper is for the scripts that cmake-sensorium writes");
    return kDriverFailure;
  }
  // The scanner's own options are followed by `--` and a compiler's command.
  Arguments scanner;
  if (const std::string path = GetEnvironment(kScannerVariable); !path.empty()) {
    const auto end = std::ranges::find(arguments, "--");
    scanner = {path};
    scanner.insert(scanner.end(), arguments.begin(), end);
    if (arguments.end() - end < 2) return ExecClang(scanner);
    arguments.erase(arguments.begin(), end + 2);
    settings->probe_flags.clear();
  }
  const CompilerCommand command = ParseCompilerCommand(arguments, settings->driver, {});
  const auto rejected_flags = [&](const std::set<std::string>& flags) -> std::set<std::string> {
    if (!command.generates_code && !command.compiles_c && !command.compiles_cxx) return {};
    const Language language = command.compiles_cxx ? Language::kCxx
                              : command.compiles_c ? Language::kC
                                                   : settings->driver;
    return FlagChecker(settings->clang, settings->flag_cache).Rejected(language, flags);
  };
  const bool is_check = IsCheck(*settings);
  Arguments translated =
      is_check ? CheckArguments(*settings, command, AmbientFlagsHere(command), rejected_flags)
               : BuildArguments(*settings, command, rejected_flags);
  if (command.HasFlag("-fopenmp") || command.HasFlag("-fopenmp=libomp")) {
    for (const std::string& flag : BorrowedOpenMpFlags(settings->clang, command.links))
      translated.push_back(flag);
  }
  if (!scanner.empty()) {
    scanner.emplace_back("--");
    scanner.insert(scanner.end(), translated.begin(), translated.end());
    return ExecClang(scanner);
  }
  if (command.links) {
    if (const std::string tests = GetEnvironment(kLinkAfterVariable); !tests.empty())
      LockDirectory(tests);
    return ExecClang(WithLayerOnRunPath(std::move(translated), command.output));
  }
  const bool compiles = !command.object.empty() && (command.compiles_c || command.compiles_cxx);
  return compiles && !is_check ? Compile(translated, command.object) : ExecClang(translated);
}

}  // namespace
}  // namespace sensorium::driver

int main(int argc, char** argv) { return sensorium::driver::Main({argv + 1, argv + argc}); }
