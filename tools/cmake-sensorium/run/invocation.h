// One recording command's directory of spools, from its creation to its traces.
//
// The driver locks the directory for as long as it lives, and each launcher its own part of it.
// One that nobody has locked was left by a driver that was killed.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "query/trace/store/store.h"
#include "tools/cmake-sensorium/convert/converter.h"
#include "tools/cmake-sensorium/launcher/launch.h"
#include "tools/cmake-sensorium/records/records.h"
#include "tools/cmake-sensorium/shadow/shadow_tree.h"

namespace sensorium::driver {

class Invocation {
 public:
  // Gives `record` its id.
  static absl::StatusOr<std::unique_ptr<Invocation>> Start(const trace::Store& store,
                                                           convert::InvocationRecord record);

  // Records the build as one launch. The result must not outlive this object.
  absl::StatusOr<BuildObserver> ObserveBuild();

  // If the build failed: a recorded program that it ran and that failed too, or else empty.
  const std::string& program_failed_in_build() const { return program_failed_in_build_; }

  // With the command still to be filled in.
  LaunchRequest NewLaunchRequest() const;
  // Whether anything but the build has been started.
  bool HasLaunched() const;
  void LaunchFinished(const fs::path& launch_dir) { converter_.LaunchFinished(launch_dir); }

  const fs::path& directory() const { return directory_; }

  // Waits for launchers that are still ending their commands, then converts.
  convert::ConversionReport Finish();

 private:
  Invocation(const trace::Store& store, fs::path directory, UniqueFd lock,
             const convert::InvocationRecord& record);

  fs::path directory_;
  UniqueFd lock_;
  uint64_t max_bytes_;
  double stop_after_;
  convert::LaunchRecord build_;
  std::string program_failed_in_build_;
  convert::Converter converter_;
};

// Locks a directory of spools that nothing is recording into. Otherwise the result is invalid.
UniqueFd ClaimLeftover(const fs::path& spools);

// Converts, showing progress.
convert::ConversionReport Convert(convert::Converter& converter);

}  // namespace sensorium::driver
