#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/diff/comparison.h"
#include "query/commands/refocus/licence.h"
#include "query/commands/refocus/rerun.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct RefocusAnswer;

struct RefocusRequest {
  Signature Describe();
  // Says on stderr what it is about to run.
  absl::StatusOr<RefocusAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::vector<std::string> focus;
  std::optional<std::string> window;
  std::optional<std::string> task;
  std::optional<std::string> build_dir;

  // For `explain`, which may also want no focus.
  bool is_quiet = false;
  std::optional<int64_t> seconds_of_hang;  // In place of as many as the original was given.
};

struct RefocusAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader original;
  Process original_process;
  RerunPlan plan;
  std::optional<std::string> task;

  std::optional<RunHeader> rerun;  // Absent if it left no counterpart, or several.
  Process rerun_process;
  int64_t line_rows = 0;
  std::optional<std::string> line_rows_command;

  RunComparison comparison;
  std::optional<Licence> licence;            // With a MATCH.
  std::vector<std::string> possible_causes;  // With DIVERGED.
  std::vector<std::string> exempt;
  std::optional<std::string> whole_test_command;
  std::vector<ChildPair> children;
  std::vector<std::string> siblings;  // Other traces of the rerun, compared with nothing.
  std::vector<std::string> blind_spots;
};

std::string ToText(const RefocusAnswer& answer);
void Describe(const RefocusAnswer& answer, JsonObject& out);

// Writes the verdicts into the new traces, which nothing in this process may be reading.
void StampTraces(const trace::Store& store, const std::vector<trace::ResolvedRun>& counterparts,
                 RefocusAnswer& answer);

// What `refocus` is about to run, with the check of the sources.
std::string Announcement(const RerunPlan& plan, const Licence& sources);

}  // namespace sensorium::query
