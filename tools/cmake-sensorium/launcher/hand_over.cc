#include "tools/cmake-sensorium/launcher/hand_over.h"

#include "absl/strings/str_join.h"
#include "rt/abi/control.h"
#include "rt/abi/experiment.h"

namespace sensorium::driver {

bool HandOverIfWanted(const LaunchRequest& request) {
  const fs::path directory = GetEnvironment(abi::kHandOverVariable);
  if (directory.empty() || ReadFile(directory / abi::kWantedTestFile) != request.test_name)
    return false;
  Arguments words = {request.invocation_dir / abi::kControlFileName, Normalized("."),
                     std::to_string(request.command.size())};
  for (const Arguments& more : {request.command, ChangedEnvironment({})})
    words.insert(words.end(), more.begin(), more.end());
  const std::string end_of_word(1, '\0');
  if (ReplaceFile(directory / abi::kTestCommandFile,
                  absl::StrJoin(words, end_of_word) + end_of_word)
          .ok()) {
    LockDirectory(directory);
  }
  return true;
}

}  // namespace sensorium::driver
