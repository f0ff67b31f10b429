#include "tools/cmake-sensorium/launcher/launch.h"

#include <chrono>

#include "absl/strings/numbers.h"
#include "rt/abi/case_search.h"
#include "rt/abi/control.h"

namespace sensorium::driver {

Arguments LauncherPrefix(const fs::path& launcher, const LaunchRequest& request) {
  return {launcher, request.invocation_dir, std::to_string(request.log_limit),
          std::to_string(request.stop_after), request.index};
}

Arguments LauncherArguments(const fs::path& launcher, const LaunchRequest& request) {
  Arguments arguments = LauncherPrefix(launcher, request);
  arguments.push_back(request.test_name);
  arguments.insert(arguments.end(), request.command.begin(), request.command.end());
  return arguments;
}

std::optional<LaunchRequest> ParseLaunchRequest(const Arguments& arguments) {
  constexpr int kSettings = 5;
  uint64_t log_limit = 0;
  double stop_after = 0;
  if (arguments.size() <= kSettings || !absl::SimpleAtoi(arguments[1], &log_limit) ||
      !absl::SimpleAtod(arguments[2], &stop_after)) {
    return std::nullopt;
  }
  return LaunchRequest{.invocation_dir = arguments[0],
                       .log_limit = log_limit,
                       .stop_after = stop_after,
                       .index = arguments[3],
                       .test_name = arguments[4],
                       .command = {arguments.begin() + kSettings, arguments.end()}};
}

EnvironmentChanges RecordingEnvironment(const fs::path& launch_dir) {
  return {{abi::kSpoolVariable, launch_dir.string()},
          {abi::kControlVariable, (launch_dir.parent_path() / abi::kControlFileName).string()}};
}

EnvironmentChanges NoRecordingEnvironment() {
  return {{abi::kSpoolVariable, std::nullopt}, {abi::kControlVariable, std::nullopt}};
}

bool LacksSelectedCase(const fs::path& launch_dir) {
  return Exists(launch_dir / abi::kCaseAbsentFile) && !Exists(launch_dir / abi::kCaseFoundFile);
}

double SecondsSinceEpoch() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void SaveEnding(const fs::path& launch_dir, const WaitStatus& status,
                convert::LaunchRecord& record) {
  record.exit_status = status.code;
  record.exit_signal = status.signal;
  record.end_ts = SecondsSinceEpoch();
  // Without it the trace says that its ending was not witnessed.
  convert::SaveLaunch(launch_dir, record).IgnoreError();
}

}  // namespace sensorium::driver
