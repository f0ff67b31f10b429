// The directories that the command may write: the shared one, and those that vanish after it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/protection/guard/messages.h"
#include "query/protection/guard/system.h"

namespace sensorium::guard {

class OwnFiles {
 public:
  OwnFiles() = default;
  OwnFiles(const OwnFiles&) = delete;
  OwnFiles& operator=(const OwnFiles&) = delete;
  ~OwnFiles();

  Failure Prepare(const Request& request);

  bool Has(const std::string& path) const;
  // Makes the directory the command's own if it can, with a layer over it.
  bool Claim(const std::string& directory);

  const std::vector<std::string>& directories() const { return directories_; }
  // The command's TMPDIR. Empty if it can keep its own.
  const std::string& temporary_directory() const { return temporary_directory_; }
  // What all that the command wrote takes up.
  uint64_t Bytes() const;

 private:
  Failure PrepareLayers(const Request& request);
  bool HasMountBelow(const std::string& directory) const;
  bool MountLayer(const std::string& root);

  Isolation isolation_ = Isolation::kNone;
  std::vector<std::string> directories_;
  std::string shared_directory_;
  std::string temporary_directory_;
  // With a private copy.
  std::vector<std::string> mount_points_;
  std::vector<std::string> likely_directories_;
  int layer_count_ = 0;
};

// Whether the permissions let this user write there, be the mount read-only or not.
bool IsPermitted(const std::string& path);

}  // namespace sensorium::guard
