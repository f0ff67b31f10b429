#ifndef QUERY_COMMANDS_FAILURES_H_
#define QUERY_COMMANDS_FAILURES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/analysis/failed_tests.h"
#include "query/analysis/process.h"
#include "query/analysis/survey.h"
#include "query/commands/parameter.h"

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
  Survey survey;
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

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FAILURES_H_
