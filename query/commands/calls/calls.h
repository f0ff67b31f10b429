// `sensorium calls`: how often functions were called, from where, with what, and for how long.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/calls/seen_values.h"
#include "query/model/asked_runs.h"
#include "query/model/call_times.h"

namespace sensorium::query {

struct CallsAnswer;

struct CallsRequest {
  static constexpr int64_t kDefaultLimit = 30;

  Signature Describe();
  absl::StatusOr<CallsAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> function;
  std::optional<std::string> task;
  int64_t limit = kDefaultLimit;
};

struct FunctionTotals {
  std::string function;
  std::string file;
  int64_t line = 0;
  int64_t calls = 0;
  int64_t stored = 0;
  CallTime time = {};
};

struct CaseCalls {
  std::optional<std::string> task;
  std::optional<std::string> ctest_test;  // For calls outside any case.
  bool failed = false;
  int64_t calls = 0;
  int64_t stored = 0;
};

struct CallerCalls {
  std::optional<std::string> function;  // Absent if no traced call was open.
  std::string file;
  int64_t calls = 0;
};

// The first rows of a list.
template <typename Row>
struct TopRows {
  std::vector<Row> rows;
  int64_t total = 0;
};

struct CallsAnswer {
  ExitStatus status = ExitStatus::kYes;
  AskedRuns asked;
  std::optional<std::string> function;
  std::optional<std::string> task;

  int64_t calls = 0;
  int64_t stored = 0;
  std::vector<std::string> uncounted;  // Why there may have been more. If empty, counts are exact.
  TopRows<FunctionTotals> by_calls;
  std::vector<FunctionTotals> by_time;  // Without --fn.

  // With --fn.
  TopRows<CaseCalls> by_case;
  TopRows<CallerCalls> by_caller;
  int64_t callers_unknown = 0;
  bool callers_are_doubtful = false;
  std::vector<SeenValues> values;
  CallTime time;
  std::vector<std::string> similar;  // If it was not called.

  std::optional<std::string> rerecord_command;
  std::string continuation;
};

std::string ToText(const CallsAnswer& answer);
void Describe(const CallsAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
