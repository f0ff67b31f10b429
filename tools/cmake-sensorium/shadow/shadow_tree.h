// The driver's own build tree: the user's project and options, compiled by Clang with probes.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "tools/cmake-sensorium/shadow/build_log.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/code_model.h"
#include "tools/cmake-sensorium/shadow/probed_compilers.h"
#include "tools/cmake-sensorium/shadow/project.h"
#include "tools/cmake-sensorium/shadow/shadow_options.h"
#include "tools/cmake-sensorium/shadow/source_view.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

// Lets the caller record the programs that a build runs.
struct BuildObserver {
  EnvironmentChanges environment;
  std::function<void(pid_t)> on_start;
  std::function<void(const WaitStatus&)> on_end;
  std::function<void(std::string_view)> on_output = nullptr;
};

class ShadowTree {
 public:
  // Creates the tree if need be and waits for the lock for building (tree_locks.h).
  static absl::StatusOr<std::unique_ptr<ShadowTree>> Open(Project project,
                                                          Installation installation, Clang clang,
                                                          ShadowOptions options);

  ShadowTree(const ShadowTree&) = delete;
  ShadowTree& operator=(const ShadowTree&) = delete;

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

  // Lets other commands build. Nothing above may be called afterwards.
  void UnlockBuilding() { build_lock_.Reset(); }

  const SourceView& view() const { return view_; }
  const Project& project() const { return project_; }
  fs::path ctest() const;
  bool is_multi_config() const { return multi_config_; }
  // The build type, or the chosen configuration of a multi-configuration tree.
  fs::path build_log() const;
  const std::string& configuration() const { return configuration_; }

 private:
  ShadowTree(Project project, Installation installation, Clang clang, ShadowOptions options,
             UniqueFd lock);

  absl::Status RunInView(Command command, const LoggedStep& step) const;
  absl::Status WaitForTests() const;
  absl::Status ForgetLinking() const;
  absl::Status FollowUsersFiles();
  bool IsUsersVersion(const fs::path& resolved) const;
  absl::Status RunOnFiles(const Arguments& command, std::set<fs::path> files) const;
  absl::Status AgeUsersGeneratedFiles() const;
  absl::Status UpdateLinkedFiles();
  Arguments ConfigureArguments() const;
  Arguments BuildArguments(const std::vector<std::string>& targets) const;
  bool HasNewerInputs() const;
  absl::Status RunCMake(const Arguments& arguments);
  absl::Status LoadModel();

  Project project_;
  Installation installation_;
  Clang clang_;
  ShadowOptions options_;
  UniqueFd build_lock_;
  SourceView view_;
  ProbedCompilers compilers_;
  fs::path cmake_;
  fs::path ninja_;  // If that is the generator.
  CodeModel model_;
  bool multi_config_ = false;
  std::string configuration_;
};

}  // namespace sensorium::driver
