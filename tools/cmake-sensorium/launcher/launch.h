// How the driver and ctest_preload.cc ask lib/sensorium/launcher to run one command:
//
//   launcher INVOCATION_DIR LOG_LIMIT SECONDS INDEX TEST_NAME COMMAND [ARGUMENT...]
//
// The launcher makes a launch directory (convert/records.h) and locks it until the command has
// ended and launch.jsonl says how. It then ends in the same way as the command.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "query/base/files.h"
#include "query/base/process.h"
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::driver {

struct LaunchRequest {
  fs::path invocation_dir;
  uint64_t log_limit = 0;
  double stop_after = 0;  // Seconds until the command is killed; 0 for never.
  fs::path index;         // Gets a line with the launch directory's name. May be empty.
  std::string test_name;  // Empty outside ctest.
  Arguments command;
};

// The launcher's arguments up to TEST_NAME, which are the same for every test.
Arguments LauncherPrefix(const fs::path& launcher, const LaunchRequest& request);
Arguments LauncherArguments(const fs::path& launcher, const LaunchRequest& request);
// `arguments` starts after the launcher's own name.
std::optional<LaunchRequest> ParseLaunchRequest(const Arguments& arguments);

// Makes instrumented programs record into a launch directory.
EnvironmentChanges RecordingEnvironment(const fs::path& launch_dir);
// Keeps them from recording, even if the driver's own caller is being recorded.
EnvironmentChanges NoRecordingEnvironment();

// Whether a launch's test frameworks looked for the case that --case names, and none had it.
bool LacksSelectedCase(const fs::path& launch_dir);

double SecondsSinceEpoch();

// Notes in launch.jsonl, through `record`, how a command ended.
void SaveEnding(const fs::path& launch_dir, const WaitStatus& status,
                convert::LaunchRecord& record);

}  // namespace sensorium::driver
