// lib/sensorium/compiler-wrapper; see compiler_wrapper.h.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/flag_oracle.h"
#include "tools/cmake-sensorium/shadow/unit_index.h"
#include "tools/cmake-sensorium/support/console.h"
#include "tools/cmake-sensorium/support/errors.h"
#include "tools/cmake-sensorium/support/words.h"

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

int CompileWithIndex(Arguments arguments, const fs::path& object) {
  const fs::path index = object.string() + ".index";
  arguments.push_back("-fplugin-arg-sensorium-index=" + index.string());
  const pid_t clang = fork();
  if (clang == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(ExecClang(arguments));
  }
  int wait_status = 0;
  if (clang < 0 || waitpid(clang, &wait_status, 0) != clang) {
    return ReportFailure(absl::ErrnoToStatus(errno, "cannot run " + arguments[0]));
  }
  const ExitStatus status = ExitStatus::FromWaitStatus(wait_status);
  const std::optional<std::string> text = ReadFile(index);
  unlink(index.c_str());
  if (!status.ok() || !text) return status.AsShellStatus();
  const absl::Status attached = AttachIndex(object, *text);
  if (attached.ok()) return 0;
  unlink(object.c_str());
  return ReportFailure(attached);
}

int Main(Arguments arguments) {
  const std::optional<WrapperSettings> settings = ConsumeWrapperSettings(arguments);
  if (!settings) {
    Say("compiler-wrapper is for the scripts that cmake-sensorium writes");
    return kDriverFailure;
  }
  const CompilerCommand command = ParseCompilerCommand(arguments, settings->driver, {});
  const auto rejected_flags = [&](const std::set<std::string>& flags) -> std::set<std::string> {
    if (!command.generates_code && !command.compiles_c && !command.compiles_cxx) return {};
    const Language language = command.compiles_cxx ? Language::kCxx
                              : command.compiles_c ? Language::kC
                                                   : settings->driver;
    return FlagOracle(settings->clang, settings->flag_memory).Rejected(language, flags);
  };
  if (IsCheck(*settings)) {
    return ExecClang(CheckArguments(*settings, command, AmbientFlagsHere(command), rejected_flags));
  }
  const Arguments translated = BuildArguments(*settings, command, rejected_flags);
  const bool makes_probed_object =
      command.object.ends_with(".o") && (command.compiles_c || command.compiles_cxx);
  return makes_probed_object ? CompileWithIndex(translated, command.object) : ExecClang(translated);
}

}  // namespace
}  // namespace sensorium::driver

int main(int argc, char** argv) { return sensorium::driver::Main({argv + 1, argv + argc}); }
