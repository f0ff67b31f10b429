// Writes traces of a process whose invocation has not been converted, and leaves its spool as it
// is.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/convert/live/live_spool.h"
#include "tools/cmake-sensorium/convert/trace_builder.h"

namespace sensorium::convert {

class LiveTrace {
 public:
  static constexpr uint64_t kEverything = UINT64_MAX;

  // `process` is one of the launch's, and is changed. The spool stays readable if it is deleted.
  static absl::StatusOr<std::unique_ptr<LiveTrace>> Open(ConversionContext& conversion,
                                                         std::shared_ptr<Launch> launch,
                                                         Process& process, bool is_snapshot);

  // Reads the process as it stands now, with about the newest `most_bytes` of its stored rows.
  // Returns whether it has done anything since the last time.
  absl::StatusOr<bool> Read(uint64_t most_bytes);

  // As TraceBuilder::Write, of what was last read.
  absl::StatusOr<TraceSummary> Write(const std::filesystem::path& path, bool is_last);

  const Process& process() const { return process_; }

 private:
  LiveTrace(ConversionContext& conversion, std::shared_ptr<Launch> launch, Process& process,
            SpoolFile changing, SpoolFile settled);

  void LearnEnding();
  void Adopt(SpoolOutline outline);

  ConversionContext& conversion_;
  const std::shared_ptr<Launch> launch_;
  Process& process_;
  LiveSpool spool_;
  SpoolFile file_;  // Reads only what no longer changes, so a broken link in it is damage.
  std::optional<TraceBuilder> builder_;
  uint64_t progress_ = 0;
};

}  // namespace sensorium::convert
