#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/doctor/diagnosis.h"
#include "query/commands/doctor/fault.h"
#include "query/commands/doctor/passing_run.h"
#include "query/commands/doctor/ranking.h"
#include "query/commands/doctor/suspects.h"
#include "query/model/origin/value_path.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A test that failed besides the one explained.
struct OtherFailure {
  std::string run;
  Process process;
  FailedTest test;
  std::vector<StackFrame> stack = {};  // Only for a child, whose end may be why its parent failed.
};

struct DoctorAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  Process process;
  int64_t budget = 0;
  int64_t items_omitted = 0;  // From JSON, for the budget.

  std::optional<Diagnosis> diagnosis;
  std::optional<Fault> fault;
  Ranking ranking;  // By this run alone.
  std::optional<trace::Explanation> explanation;
  std::vector<ShownSuspect> suspects;  // The explanation's, or else the best of the ranking.
  ValuePath value_path;
  std::optional<Comparison> comparison;
  std::string finding;  // Without a diagnosis, or if its case is not known to have failed.
  std::string origin;   // Set if `last` is of another project, or of an older command.
  int64_t other_threads_calls_not_stored = 0;  // During the test.
  bool has_cases = false;
  bool has_output = false;
  std::vector<std::string> cases_inferred_from;
  int64_t processes_of_test = 0;  // If a script started several, and only ctest failed this one.

  std::vector<OtherFailure> others;  // The first few.
  int64_t others_not_listed = 0;

  // Makes cases of a harness's tests, or stores one whole and with its values.
  std::optional<std::string> rerecord_command;
  std::vector<std::string> next_commands;  // The most useful first.
};

struct DoctorRequest {
  static constexpr int64_t kDefaultBudget = 4096;

  Signature Describe();
  absl::StatusOr<DoctorAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  std::optional<std::string> task;
  int64_t budget = kDefaultBudget;
  std::optional<std::string> sarif = {};

  // For `explain`, when it has no trace to store this in.
  std::optional<trace::Explanation> explanation = {};
  // For the page: this failure, though its test may have another that says more.
  trace::OptionalInt failure_id = {};
};

// The run that an answer is about.
absl::StatusOr<std::unique_ptr<Recording>> OpenRunOf(const DoctorAnswer& answer);

std::string ToText(const DoctorAnswer& answer);
void Describe(const DoctorAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
