#include "tools/cmake-sensorium/shadow/shadow_cache.h"

#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/shadow/fetched_sources.h"

namespace sensorium::driver {
namespace {

bool IsDropped(const std::string& name, const CacheEntry& entry) {
  static const RE2 kAboutTheCompiler(
      "CMAKE_(C|CXX|ASM)_COMPILER(_AR|_RANLIB|_ARG1|_CLANG_SCAN_DEPS)?"
      "|CMAKE_(AR|RANLIB|NM|LINKER|OBJCOPY|OBJDUMP|STRIP|READELF|DLLTOOL|ADDR2LINE|TAPI)"
      "|OpenMP_.*");
  // Analysers would slow the build, and may fail it over a warning.
  static const RE2 kAnalyser("CMAKE_(C|CXX)_(CLANG_TIDY|CPPCHECK|CPPLINT|INCLUDE_WHAT_YOU_USE)");
  // The results of compiler checks are INTERNAL.
  return entry.type == "INTERNAL" || entry.type == "STATIC" || entry.value.ends_with("-NOTFOUND") ||
         RE2::FullMatch(name, kAboutTheCompiler) || RE2::FullMatch(name, kAnalyser);
}

// Package managers and superbuilds put things in the build tree that the build only reads.
bool NamesADependency(const std::string& name, const CacheEntry& entry) {
  static const RE2 kName(
      "CMAKE_(TOOLCHAIN_FILE|(PREFIX|MODULE|INCLUDE|LIBRARY|PROGRAM)_PATH|MAKE_PROGRAM|PROJECT_.*)"
      "|FETCHCONTENT_SOURCE_DIR_.*|CPM_SOURCE_CACHE|_?VCPKG_.*|.*_ROOT");
  static const RE2 kFindCommandHelp(
      "^(Path to a (library|file|program)|The directory containing a CMake configuration file)");
  if (absl::StrContains(entry.value, "/CMakeFiles/pkgRedirects")) return false;
  return RE2::FullMatch(name, kName) || RE2::PartialMatch(entry.help, kFindCommandHelp) ||
         absl::StrContains(entry.value, "/vcpkg_installed");
}

bool NamesAnOutput(const std::string& name) {
  static const RE2 kOutput("OUTPUT_(DIR|PATH)|(BINARY|BUILD)_DIR|INSTALL_PREFIX");
  return RE2::PartialMatch(name, kOutput);
}

// Replaces `from` where it is a whole directory name: /a/build, but not /a/build2 or /b/a/build.
std::string ReplaceDirectory(std::string value, const std::string& from, const std::string& to) {
  static const RE2 kBeforeAPath(R"((^|[\s;:=,"'>]|(^|\s)-[A-Za-z]+)$)", RE2::Latin1);
  constexpr std::string_view kAfterADirectory = "/;:, \"'>";
  for (size_t at = value.find(from); at != std::string::npos;) {
    const size_t end = at + from.size();
    const bool whole =
        RE2::PartialMatch(std::string_view(value).substr(0, at), kBeforeAPath) &&
        (end == value.size() || kAfterADirectory.find(value[end]) != std::string_view::npos);
    if (whole) value.replace(at, from.size(), to);
    at = value.find(from, at + (whole ? to.size() : 1));
  }
  return value;
}

void ReuseDownloads(const Project& project, CMakeCache& cache) {
  if (!CacheValue(project.cache, "FETCHCONTENT_BASE_DIR").empty()) {
    // It also holds the dependencies' objects, so it is not shared even if it is outside the tree.
    cache["FETCHCONTENT_BASE_DIR"] = {"PATH", project.shadow_dir / "_deps"};
  }
  for (const auto& [variable, directory] : FetchedSources(project))
    cache[variable].value = directory;
  if (cache.contains("VCPKG_INSTALLED_DIR")) cache["VCPKG_MANIFEST_INSTALL"] = {"BOOL", "OFF"};
}

}  // namespace

CMakeCache ShadowCache(const Project& project) {
  CMakeCache cache;
  for (auto [name, entry] : project.cache) {
    if (IsDropped(name, entry)) continue;
    // In an in-source build only the name tells a path to outputs from a path to sources.
    if (project.BuildsInSource() ? NamesAnOutput(name) : !NamesADependency(name, entry)) {
      entry.value = ReplaceDirectory(entry.value, project.build_dir, project.shadow_dir);
    }
    cache.emplace(name, entry);
  }
  ReuseDownloads(project, cache);
  return cache;
}

}  // namespace sensorium::driver
