#ifndef QUERY_COMMANDS_EXCEPTIONS_EXCEPTIONS_H_
#define QUERY_COMMANDS_EXCEPTIONS_EXCEPTIONS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/asked_runs.h"
#include "query/model/raise_groups.h"
#include "query/model/scope.h"

namespace sensorium::query {

// What ended a process.
struct Uncaught {
  std::string run;
  trace::Exception exception;
};

struct ReasonCount {
  std::string reason;
  int64_t count = 0;
};

struct ExceptionsAnswer {
  ExitStatus status = ExitStatus::kYes;
  AskedRuns asked;
  std::vector<Uncaught> uncaught;
  std::vector<lang::Aside> asides;

  int64_t raised = 0;
  int64_t skipped = 0;  // By --after.
  EnumCounts<lang::Disposition> tally;
  std::vector<ReasonCount> ambiguous_by_reason;  // Where the language tallies them.
  int64_t rows_not_stored = 0;                   // Raises and catches that the recorder left out.

  std::vector<RaiseGroup> page;
  int64_t shapes_omitted = 0;
  std::string continuation;
  std::optional<Shortfall> shortfall;
};

struct ExceptionsRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<ExceptionsAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

std::string ToText(const ExceptionsAnswer& answer);
void Describe(const ExceptionsAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_EXCEPTIONS_EXCEPTIONS_H_
