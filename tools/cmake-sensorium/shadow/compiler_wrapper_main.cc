// lib/sensorium/compiler-wrapper; see compiler_wrapper.h.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/flag_oracle.h"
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
  const Arguments translated =
      IsCheck(*settings)
          ? CheckArguments(*settings, command, AmbientFlagsHere(command), rejected_flags)
          : BuildArguments(*settings, command, rejected_flags);
  int error = Exec(settings->clang, translated);
  if (error == E2BIG) error = Exec(settings->clang, WithResponseFile(translated));
  Say(absl::StrCat("cannot start ", settings->clang.string(), ": ", std::strerror(error)));
  return kDriverFailure;
}

}  // namespace
}  // namespace sensorium::driver

int main(int argc, char** argv) { return sensorium::driver::Main({argv + 1, argv + argc}); }
