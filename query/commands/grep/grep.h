#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

struct GrepAnswer;

struct GrepRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<GrepAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string pattern;
  std::optional<std::string> kind;
  std::optional<std::string> function;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

struct GrepMatch {
  trace::Event event;
  std::string qualname;
  std::optional<std::string> other_thread;  // Under --task, if it is not the task's own.
};

struct GrepAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  GrepRequest request;
  std::vector<GrepMatch> rows;
  int64_t matches = 0;
  int64_t scanned = 0;
  int64_t removed_by_function = 0;
  std::optional<std::string> continuation;
  std::optional<Shortfall> shortfall;
  LineGaps line_gaps;

  // LINE rows were asked of a trace that has none.
  bool needs_focus = false;
  std::optional<std::string> focus_command;
};

std::string ToText(const GrepAnswer& answer);
void Describe(const GrepAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
