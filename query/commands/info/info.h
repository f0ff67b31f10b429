#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct ThreadFingerprint {
  int64_t thread_id = 0;
  std::optional<std::string> name;
  std::string hash;
  int64_t events = 0;
};

struct FailureSummary {
  std::string kind;
  std::optional<std::string> task;
  std::optional<std::string> frame;
  std::optional<std::string> file;
  std::optional<int64_t> line;
  bool has_only_last_line = false;
  std::string text;
};

struct FunctionCalls {
  trace::Code code;
  CallTotals totals;
};

// A focused function's completed statements, and how many of them have a LINE row.
struct FocusCount {
  trace::Code code;
  int64_t statements = 0;
  int64_t stored = 0;
};

struct InfoAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  trace::RunMeta meta;
  trace::RunDetails details;    // Holds the environment, whose values are never to be shown.
  bool key_is_exposed = false;  // Others may read the store's redaction key.

  int64_t events = 0;
  EnumCounts<trace::EventKind> events_by_kind;
  int64_t unframed_calls = 0;
  std::vector<FocusCount> focus_counts;

  std::vector<ThreadFingerprint> fingerprints;
  std::vector<trace::Task> tasks;
  std::vector<FailureSummary> failures;  // The first few.
  int64_t failure_count = 0;
  std::vector<FunctionCalls> hot_functions;
};

struct InfoRequest {
  Signature Describe();
  absl::StatusOr<InfoAnswer> Run(const trace::Store& store) const;

  std::string run;
};

std::string ToText(const InfoAnswer& answer);
void Describe(const InfoAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
