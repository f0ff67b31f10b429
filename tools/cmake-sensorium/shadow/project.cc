#include "tools/cmake-sensorium/shadow/project.h"

#include <unistd.h>

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/digest.h"
#include "query/base/process.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

bool IsBuildTree(const fs::path& directory) { return IsFile(directory / "CMakeCache.txt"); }
bool IsShadowTree(const fs::path& directory) {
  return IsDirectory(directory / kStateDirectoryName);
}

absl::Status NoBuildTree(const fs::path& directory) {
  const std::string cause =
      absl::StrCat("no build tree: ", directory.string(),
                   IsDirectory(directory) ? " has neither a CMakeCache.txt nor a CMakeLists.txt"
                                          : " is not a directory");
  for (fs::path above = directory; above.has_relative_path(); above = above.parent_path()) {
    if (IsBuildTree(above)) {
      return Problem(cause,
                     absl::StrCat("It lies inside one: pass -B ", QuoteWord(above.string())));
    }
  }
  return Problem(cause, "Configure the project (cmake -B build), then pass -B build or run there.");
}

absl::StatusOr<Project> ReadBuildTree(const fs::path& directory) {
  if (IsShadowTree(directory)) {
    return Problem(absl::StrCat(directory.string(), " is a shadow tree"),
                   "Run in your own build tree, or name it with -B.");
  }
  Project project;
  project.cache = ParseCMakeCache(ReadFile(directory / "CMakeCache.txt").value_or(""));
  project.source_dir = CacheValue(project.cache, "CMAKE_HOME_DIRECTORY");
  // Cached paths are spelled as CMake saw the tree, which may have been through a link.
  project.build_dir = CacheValue(project.cache, "CMAKE_CACHEFILE_DIR");
  const char* remedy = "Configure it again: cmake --fresh -S SOURCE_DIR -B BUILD_DIR";
  if (project.source_dir.empty() || project.build_dir.empty()) {
    return Problem(absl::StrCat("the CMakeCache.txt in ", directory.string(), " is damaged"),
                   remedy);
  }
  if (Resolved(project.build_dir) != Resolved(directory)) {
    return Problem(absl::StrCat("the build tree ", directory.string(), " was moved or copied from ",
                                project.build_dir.string()),
                   remedy);
  }
  if (!IsFile(project.source_dir / "CMakeLists.txt")) {
    return Problem(absl::StrCat("the build tree's source directory, ", project.source_dir.string(),
                                ", has no CMakeLists.txt"),
                   remedy);
  }
  return project;
}

absl::StatusOr<Project> ReadPresetProject(const fs::path& source_dir, const std::string& name,
                                          PresetKind preferred) {
  SENSORIUM_ASSIGN(Preset preset, LoadPreset(source_dir, name, preferred));
  const bool has_tree = !preset.build_dir.empty() && IsBuildTree(preset.build_dir);
  absl::StatusOr<Project> project = has_tree ? ReadBuildTree(preset.build_dir) : Project();
  if (!project.ok()) return project;
  project->environment = preset.environment;
  project->test_preset = preset.tests;
  if (!has_tree) {
    project->source_dir = source_dir;
    project->preset = std::move(preset);
  }
  return project;
}

absl::StatusOr<fs::path> DefaultShadowDirectory(const Project& project) {
  if (!project.build_dir.empty() && !project.BuildsInSource()) {
    fs::path sibling = project.build_dir.string() + ".sensorium";
    if (access((Exists(sibling) ? sibling : sibling.parent_path()).c_str(), W_OK) == 0) {
      return sibling;
    }
  }
  fs::path cache_home = GetEnvironment("XDG_CACHE_HOME");
  if (!cache_home.is_absolute()) cache_home = fs::path(GetEnvironment("HOME")) / ".cache";
  if (!cache_home.is_absolute()) {
    return Problem("there is no cache directory for the shadow tree",
                   "Set HOME or XDG_CACHE_HOME, or pass --shadow DIR.");
  }
  const std::string key = Digest()
                              .Add(project.source_dir.string())
                              .Add(project.build_dir.string())
                              .Add(project.preset ? project.preset->name : "")
                              .Hex()
                              .substr(0, 16);
  return Normalized(cache_home / "sensorium" /
                    absl::StrCat(project.source_dir.filename().string(), "-", key));
}

// `clean` deletes the shadow tree, so it must never be a directory with anything else in it.
absl::Status CheckShadowDirectory(const Project& project) {
  const fs::path& shadow = project.shadow_dir;
  const char* remedy = "Pass --shadow with a new or empty directory outside the build tree.";
  if (Exists(shadow) && !IsShadowTree(shadow) &&
      !(IsDirectory(shadow) && ListDirectory(shadow).empty())) {
    return Problem(absl::StrCat(shadow.string(), " exists and is not a shadow tree"), remedy);
  }
  if (IsWithin(Resolved(project.source_dir), Resolved(shadow)) ||
      (!project.build_dir.empty() && IsWithin(Resolved(project.build_dir), Resolved(shadow)))) {
    return Problem(absl::StrCat(shadow.string(), " holds the project itself"), remedy);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Project> ReadProject(const std::string& directory) {
  const fs::path path = Normalized(directory.empty() ? "." : directory);
  if (IsBuildTree(path)) return ReadBuildTree(path);
  if (!IsFile(path / "CMakeLists.txt")) return NoBuildTree(path);
  Project project;
  project.source_dir = path;
  return project;
}

absl::StatusOr<Project> FindProject(const ProjectLocation& location, PresetKind preferred) {
  absl::StatusOr<Project> project = ReadProject(location.directory);
  if (project.ok() && !location.preset.empty()) {
    project = ReadPresetProject(fs::path(project->source_dir), location.preset, preferred);
  }
  if (!project.ok()) return project;
  SENSORIUM_ASSIGN(const fs::path shadow, location.shadow.empty() ? DefaultShadowDirectory(*project)
                                                                  : Normalized(location.shadow));
  project->shadow_dir = shadow;
  SENSORIUM_TRY(CheckShadowDirectory(*project));
  return project;
}

fs::path WorkTreeOf(const fs::path& source_dir) {
  static const RE2 kVersionControl(R"(\.(git|hg|svn|jj))");
  // An unpacked release has no version control, and keeps its licence at the top.
  static const RE2 kLicence(R"((?i)(licen[cs]e|copying)\b.*)");
  // These are nobody's project, though a home directory may be kept in git.
  const std::set<fs::path> tops = {"/", "/tmp", Resolved("/" + GetEnvironment("HOME")),
                                   Resolved("/" + GetEnvironment("TMPDIR"))};
  for (const RE2* sign : {&kVersionControl, &kLicence}) {
    for (fs::path above = Resolved(source_dir); !tops.contains(above);
         above = above.parent_path()) {
      for (const fs::path& entry : ListDirectory(above)) {
        if (RE2::FullMatch(entry.filename().string(), *sign)) return above;
      }
    }
  }
  return Resolved(source_dir);
}

std::string DefaultStandardFlag(const Project& project, const std::string& language) {
  if (project.build_dir.empty()) return "";
  const std::string version =
      absl::StrCat(CacheValue(project.cache, "CMAKE_CACHE_MAJOR_VERSION"), ".",
                   CacheValue(project.cache, "CMAKE_CACHE_MINOR_VERSION"), ".",
                   CacheValue(project.cache, "CMAKE_CACHE_PATCH_VERSION"));
  static const RE2 kDefault(R"re(_STANDARD_COMPUTED_DEFAULT "(\d+)")re");
  for (const fs::path& directory : ListDirectory(project.build_dir / "CMakeFiles")) {
    // The directory of a release candidate or a distribution's build has a suffix.
    if (!directory.filename().string().starts_with(version)) continue;
    const std::string facts =
        ReadFile(directory / absl::StrCat("CMake", language, "Compiler.cmake")).value_or("");
    if (std::string year; RE2::PartialMatch(facts, kDefault, &year)) {
      return absl::StrCat(language == "C" ? "-std=gnu" : "-std=gnu++", year);
    }
  }
  return "";
}

}  // namespace sensorium::driver
