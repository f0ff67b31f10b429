#include "tools/cmake-sensorium/shadow/lost_features.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

bool IsTrueToCMake(const std::string& value) {
  static const RE2 kFalse("(?i)|0|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND");
  return !RE2::FullMatch(value, kFalse);
}

// Each lost feature, with the definition that does without it.
std::map<std::string, std::string> LostFeatures(const CMakeCache& users,
                                                const ShadowFindings& shadow) {
  // Other checks ask about the compiler itself, and may well have another answer.
  static const RE2 kCheckForFile("Have (?:includes?|library) (.*)");
  static const RE2 kOpenMpPackage("OpenMP_(C|CXX)_FLAGS");
  static const RE2 kOpenMpCheck("(?i)Test .*openmp.*");
  std::map<std::string, std::string> lost;
  const auto lose_package = [&](const std::string& package) {
    lost[package] = absl::StrCat("CMAKE_DISABLE_FIND_PACKAGE_", package, "=ON");
  };
  for (const std::string& package : shadow.missing_packages) {
    const std::string found_note = "FIND_PACKAGE_MESSAGE_DETAILS_" + package;
    if (users.contains(found_note) && !shadow.cache.contains(found_note)) lose_package(package);
  }
  for (const auto& [name, entry] : shadow.cache) {
    if (IsTrueToCMake(entry.value) || !IsTrueToCMake(CacheValue(users, name)) ||
        shadow.definitions.contains(name)) {
      continue;
    }
    if (std::string file; RE2::FullMatch(entry.help, kCheckForFile, &file)) {
      lost[file] = name + "=0";
    } else if (RE2::FullMatch(entry.help, kOpenMpCheck)) {
      lost[absl::StrCat("OpenMP (", name, ")")] = name + "=0";
    } else if (RE2::FullMatch(name, kOpenMpPackage)) {
      lose_package("OpenMP");  // Even if it was looked for quietly.
    }
  }
  return lost;
}

}  // namespace

std::string OpenMpRemedy(const Clang& clang) {
  return absl::StrCat("Install Clang's OpenMP (apt install libomp-", clang.major_version(),
                      "-dev).");
}

absl::Status CheckNoFeatureLost(const CMakeCache& users, const ShadowFindings& shadow,
                                const Clang& clang) {
  static const RE2 kOpenMp(R"((?i)openmp|\bomp\.h)");
  std::vector<std::string> names;
  std::string definitions;
  for (const auto& [name, definition] : LostFeatures(users, shadow)) {
    names.push_back(name);
    absl::StrAppend(&definitions, " -D ", definition);
  }
  if (names.empty()) return absl::OkStatus();
  const std::string list = absl::StrJoin(names, ", ");
  return Problem(
      absl::StrCat("your tree found ", list,
                   " and Clang's build does not, so it would be a different program"),
      absl::StrCat(
          RE2::PartialMatch(list, kOpenMp)
              ? OpenMpRemedy(clang)
              : "Install it where Clang finds it, or set the variables that led your tree to it.",
          " To record the program without it, pass", definitions));
}

}  // namespace sensorium::driver
