#pragma once

#include <cstdint>
#include <string>

#include "query/command/parameter.h"
#include "query/format/picture/output_file.h"

namespace sensorium::query {

// Perfetto drops a slice that lies 512 deep, and then takes its end for its parent's.
inline constexpr int64_t kDeepestSlice = 500;

struct ExportTally {
  int64_t threads = 0;
  int64_t tasks = 0;
  int64_t slices = 0;
  int64_t instants = 0;
  int64_t untimed_ends = 0;  // Slices that stop at their last timed event.
  int64_t never_ended = 0;

  // What was left out.
  int64_t calls_not_stored = 0;
  int64_t untimed_calls = 0;  // And resumptions.
  int64_t deep_calls = 0;
  int64_t other_events = 0;  // Raises, statements and failures that have no time.
  int64_t untimed_tasks = 0;
};

struct ExportAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  picture::WrittenFile file;
  ExportTally tally;
};

struct ExportRequest {
  Signature Describe();
  absl::StatusOr<ExportAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string perfetto;
};

std::string ToText(const ExportAnswer& answer);
void Describe(const ExportAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
