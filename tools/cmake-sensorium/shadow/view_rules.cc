#include "tools/cmake-sensorium/shadow/view_rules.h"

#include <algorithm>

#include "rt/abi/view.h"

namespace sensorium::driver {
namespace {

bool IsWithinAny(const fs::path& path, const std::set<fs::path>& directories) {
  return std::ranges::any_of(directories,
                             [&](const fs::path& directory) { return IsWithin(path, directory); });
}

std::set<fs::path> ProjectDirectories(const Project& project, const std::set<fs::path>& outputs) {
  std::set<fs::path> directories = {WorkTreeOf(project.source_dir)};
  if (!project.build_dir.empty()) directories.insert(Resolved(project.build_dir));
  for (const auto& [name, entry] : project.cache) {
    // Each project() call leaves one of these.
    if (entry.type == "STATIC" && name.ends_with("_SOURCE_DIR"))
      directories.insert(Resolved(entry.value));
  }
  for (const fs::path& directory : outputs) directories.insert(Resolved(directory));
  return directories;
}

std::set<fs::path> CommonDirectories(const Project& project) {
  std::set<fs::path> directories = {"/dev", "/run", "/tmp", "/var/tmp"};
  for (const std::string& variable : ChangedEnvironment(
           project.WithEnvironment({{"PWD", std::nullopt}, {"OLDPWD", std::nullopt}}))) {
    const fs::path value = variable.substr(variable.find('=') + 1);
    if (value.is_absolute() && IsDirectory(value)) directories.insert(Resolved(value));
  }
  return directories;
}

// The highest directory that leads down to this one without passing a common one.
fs::path Surroundings(fs::path directory, const std::set<fs::path>& common) {
  while (directory.parent_path().has_relative_path() && !common.contains(directory.parent_path()))
    directory = directory.parent_path();
  return directory;
}

}  // namespace

std::vector<std::string> ViewRules(const Project& project, const fs::path& store,
                                   const std::set<fs::path>& outputs) {
  const fs::path shadow = Resolved(project.shadow_dir);
  std::set<fs::path> kept = ProjectDirectories(project, outputs);
  std::erase_if(kept, [&](const fs::path& directory) { return IsWithin(directory, shadow); });
  std::set<fs::path> shared = CommonDirectories(project);
  const fs::path surroundings = Surroundings(WorkTreeOf(project.source_dir), shared);
  std::erase_if(shared, [&](const fs::path& directory) { return IsWithinAny(directory, kept); });
  kept.insert(surroundings);
  shared.insert({shadow, Resolved(store)});

  std::vector<std::string> rules;
  for (const fs::path& directory : kept) rules.push_back(abi::kPrivateRule + directory.string());
  for (const fs::path& directory : shared) rules.push_back(abi::kSharedRule + directory.string());
  return rules;
}

}  // namespace sensorium::driver
