// The shadow tree's compiler: it turns a command line written for the user's compiler into one for
// Clang with probes. Flags reach a compiler by too many routes to be corrected in the cache.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "query/base/process.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/compiler_command.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

// Set while the shadow tree is being configured, when every compile is a check.
inline constexpr char kConfiguringVariable[] = "SENSORIUM_CONFIGURING";
// A directory that is locked while another command runs tests, whose programs must not be replaced.
inline constexpr char kLinkAfterVariable[] = "SENSORIUM_LINK_AFTER";
// The path of clang-scan-deps, when the wrapper stands for that.
inline constexpr char kScannerVariable[] = "SENSORIUM_SCANNER";

struct WrapperSettings {
  fs::path clang;
  Language driver = Language::kC;
  Installation installation;
  fs::path shadow_dir;
  fs::path flag_cache;
  std::string default_standard;  // A -std= flag, or empty.
  Arguments probe_flags;
};

// The script that CMake knows as the compiler. Compiler caches tell compilers apart by this text,
// so `probes_version` has to change whenever the same source would give another object.
std::string WrapperScript(const WrapperSettings& settings, const std::string& probes_version);

// The script that CMake knows as the scanner of C++ modules, which gets the compiler's flags.
std::string ScannerScriptText(const fs::path& compiler_script, const Clang& clang);

// Takes the settings that the script passes off the front of `arguments`.
std::optional<WrapperSettings> ConsumeWrapperSettings(Arguments& arguments);

// Returns the subset of some flags that Clang does not take.
using RejectedFlags = std::function<std::set<std::string>(const std::set<std::string>&)>;

// Clang's arguments for a step of the build.
Arguments BuildArguments(const WrapperSettings& settings, const CompilerCommand& command,
                         const RejectedFlags& rejected_flags);

// Clang's arguments for one of CMake's checks. A check gets no probes, and the flags that it asks
// about reach Clang as they are. Only `ambient_flags`, which the project passes to everything, are
// corrected: one that is GCC's alone would otherwise fail every check.
Arguments CheckArguments(const WrapperSettings& settings, const CompilerCommand& command,
                         std::multiset<std::string> ambient_flags,
                         const RejectedFlags& rejected_flags);

// The project's CMAKE_*_FLAGS, from the CMakeLists.txt that try_compile wrote for a check.
std::multiset<std::string> AmbientFlags(const std::string& check_project);

}  // namespace sensorium::driver
