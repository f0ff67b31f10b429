// The driver's own build tree: the user's project and options, compiled by Clang with probes.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_SHADOW_TREE_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_SHADOW_TREE_H_

#include <sys/types.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/code_model.h"
#include "tools/cmake-sensorium/shadow/probe_flags.h"
#include "tools/cmake-sensorium/shadow/project.h"
#include "tools/cmake-sensorium/support/installation.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::driver {

class SourceGuard;

struct ShadowOptions {
  CMakeCache definitions;     // -D
  std::string configuration;  // --config
  double timeout_scale = 4;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> text_views;
  std::vector<std::string> focus;
  std::string window;
  fs::path store;  // It may lie in the source directory, and is not one of the sources.
};

// Lets the caller record the programs that a build runs.
struct BuildObserver {
  EnvironmentChanges environment;
  std::function<void(pid_t)> on_start;
  std::function<void(const ExitStatus&)> on_end;
  std::function<void(std::string_view)> on_output = nullptr;
};

class ShadowTree {
 public:
  // Creates the tree if need be and waits until no other driver uses it. It then stays locked.
  static absl::StatusOr<ShadowTree> Open(Project project, Installation installation, Clang clang,
                                         ShadowOptions options);

  // Deletes the project's shadow tree once no other driver uses it.
  static absl::Status Remove(const Project& project);

  // Catches up with the user's options and with the probes, doing nothing if neither has changed.
  // The functions below need this to have succeeded.
  absl::Status Configure();

  // Fails with the closest names.
  absl::Status CheckTarget(const std::string& name) const;
  absl::StatusOr<fs::path> ExecutableOf(const std::string& name) const;

  // No targets means the default ones. Fails too if the focus or the window selects nothing.
  absl::Status Build(const std::vector<std::string>& targets, const BuildObserver& observer);

  const Project& project() const { return project_; }
  fs::path ctest() const;
  bool is_multi_config() const { return multi_config_; }
  // The build type, or the chosen configuration of a multi-configuration tree.
  const std::string& configuration() const { return configuration_; }

 private:
  ShadowTree(Project project, Installation installation, Clang clang, ShadowOptions options,
             UniqueFd lock);

  fs::path CompilerScript(Language language) const;
  fs::path FlagMemory() const;
  absl::Status UpdateCompilers(const std::set<std::string>& focus);
  std::set<std::string> CompiledFocus() const;
  absl::Status ApplyFocus();
  absl::Status CheckFocus();
  absl::Status UpdateLinkedFiles();
  Arguments ConfigureArguments() const;
  absl::Status RunCMake(const Arguments& arguments);
  absl::Status LoadModel();
  void NameDroppedFlags() const;
  void RestoreSources(const SourceGuard& guard) const;

  Project project_;
  Installation installation_;
  Clang clang_;
  ShadowOptions options_;
  UniqueFd lock_;
  fs::path cmake_;
  CodeModel model_;
  bool multi_config_ = false;
  std::string configuration_;
};

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_SHADOW_TREE_H_
