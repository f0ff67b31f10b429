// The driver's side of the view's layer (rt/abi/view.h): what the shadow tree's build wrote among
// the user's files, and whether that still stands.
//
// A mark keeps the change time that the user's file had when the build took its path over. If that
// time has moved, the user has edited or rebuilt the file, and the layer's version has to give way.
// Every step here can be cut short and done again, and none touches a user's file.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "query/base/files.h"

namespace sensorium::driver {

// Git's own files are rewritten by commands that only ask, and no build or test depends on that.
bool IsInGitDirectory(const fs::path& path);

// All paths are the user's, with their links resolved.
class ViewLayer {
 public:
  explicit ViewLayer(fs::path directory) : directory_(std::move(directory)) {}

  absl::Status Create() const;
  const fs::path& directory() const { return directory_; }
  // Where the layer's version of a file lies, if it has one.
  fs::path PathInLayer(const fs::path& path) const;
  // Whether the user's file is out of the build's sight.
  bool Hides(const fs::path& path) const;

  // The paths at which the user's file has changed under the layer's.
  std::set<fs::path> Outdated() const;
  // Lets the user's files show at those paths.
  absl::Status Drop(const std::set<fs::path>& outdated) const;

  // Forgets the files that came and went, so that an empty layer costs programs nothing.
  absl::Status Prune() const;
  // Whether a program could tell the view from the user's files.
  bool DiffersFromUsersFiles() const;

 private:
  fs::path directory_;
};

}  // namespace sensorium::driver
