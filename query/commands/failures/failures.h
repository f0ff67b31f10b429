#ifndef QUERY_COMMANDS_FAILURES_FAILURES_H_
#define QUERY_COMMANDS_FAILURES_FAILURES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/asked_runs.h"
#include "query/model/failed_tests.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct FailureEntry {
  std::string run;
  Process process;
  FailedTest test;
  std::optional<std::string> test_frame = {};
  std::optional<std::string> deepest_frame = {};
  std::optional<lang::Raise> raise = {};
};

struct FailuresAnswer {
  ExitStatus status = ExitStatus::kYes;
  AskedRuns asked;
  int64_t test_cases = 0;
  int64_t ctest_processes = 0;
  int64_t failed = 0;
  std::optional<std::string> failed_process_command;  // Explains one that failed without a test.
  std::vector<FailureEntry> page;
  std::string continuation;
  std::string explain_command;  // For the first of them.
  std::optional<std::string> doubt;
};

struct FailuresRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<FailuresAnswer> Run(const trace::Store& store) const;

  std::string run;
  int64_t limit = kDefaultLimit;
};

std::string ToText(const FailuresAnswer& answer);
void Describe(const FailuresAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FAILURES_FAILURES_H_
