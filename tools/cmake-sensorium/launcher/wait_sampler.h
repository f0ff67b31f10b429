// Notes what the threads of a launch's recorded processes wait for. ctest kills a test that is out
// of time without warning, so that is done each second, as well as before the launcher's own kill.
#pragma once

#include <map>
#include <utility>

#include "query/base/files.h"
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::driver {

class WaitSampler {
 public:
  explicit WaitSampler(fs::path launch_directory) : directory_(std::move(launch_directory)) {}

  void Sample(bool before_kill);

 private:
  const fs::path directory_;
  std::map<fs::path, convert::WaitsRecord> saved_;  // By spool.
};

}  // namespace sensorium::driver
