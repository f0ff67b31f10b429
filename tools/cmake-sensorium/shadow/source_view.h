// Runs the shadow tree's commands in the view (rt/abi/view.h), where a build's writes among the
// user's files are its own, and its tests see them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "query/base/process.h"
#include "tools/cmake-sensorium/shadow/project.h"
#include "tools/cmake-sensorium/shadow/view_layer.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

ViewLayer LayerOf(const Project& project);

// Ends what is left of the build of a driver that was killed. The tree has to be locked.
// `on_ended` is called first if there was one, since its outputs may be half written.
absl::Status EndAbandonedBuild(const ViewLayer& layer,
                               const std::function<absl::Status()>& on_ended);

class SourceView {
 public:
  SourceView(const Project& project, Installation installation);

  absl::Status Create() const;
  const ViewLayer& layer() const { return layer_; }

  // Has `run` run the command in the view. Its program is given by a path.
  absl::Status Build(Command command, const std::vector<std::string>& rules,
                     const std::function<absl::Status(Command)>& run) const;

  // The command as it has to be run to see what the build wrote. It is mostly unchanged.
  Command ForTests(Command command) const;

 private:
  Command Entering(Command command, const fs::path& settings) const;

  ViewLayer layer_;
  Installation installation_;
};

}  // namespace sensorium::driver
