#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/diff/comparison.h"
#include "query/format/answer_text.h"
#include "query/format/json_fields.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct DiffAnswer;

struct DiffRequest {
  Signature Describe();
  absl::StatusOr<DiffAnswer> Run(const trace::Store& store) const;

  std::string run_a;
  std::optional<std::string> run_b;
  CompareOptions options;
};

struct ComparedRun {
  RunHeader run;
  int64_t main_thread = 0;
  bool main_thread_is_inferred = false;
  std::optional<std::string> task;
};

struct DiffAnswer {
  ExitStatus status = ExitStatus::kYes;
  ComparedRun a;
  ComparedRun b;
  RunComparison comparison;
};

std::string ToText(const DiffAnswer& answer);
void Describe(const DiffAnswer& answer, JsonObject& out);

// These two are for `refocus` too. The text starts with `label` and the verdict.
void WriteComparison(const char* label, const RunComparison& comparison,
                     const lang::Language& language, AnswerText& page);
void AddComparison(const RunComparison& comparison, JsonObject& out);

}  // namespace sensorium::query
