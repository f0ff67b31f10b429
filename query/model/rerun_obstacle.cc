#include "query/model/rerun_obstacle.h"

#include "absl/strings/str_cat.h"

namespace sensorium::query {

std::optional<std::string> ObstacleToRerun(const Recording& recording) {
  const trace::RunMeta& meta = recording.meta();
  const std::string recorder = meta.RecorderName();
  if (!recording.language().Can(meta, trace::Capability::kRefocus)) {
    return absl::StrCat("it was recorded by ", recorder, " with capabilities.refocus: false");
  }
  if (!recording.language().CanBeRerun()) {
    return absl::StrCat("it is a ", std::string(recording.language().name()), " trace, from ",
                        recorder, ", and only cpp traces are rerun here");
  }
  if (meta.stdin_consumed == true) {
    return "it consumed stdin, which was not recorded and cannot be given to it again";
  }
  if (meta.driver_command.size() < 2 || !meta.driver_cwd) {
    return "it has no recorded command or cwd";
  }
  return std::nullopt;
}

}  // namespace sensorium::query
