#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/enum_names.h"
#include "query/command/parameter.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/tree_walk.h"

namespace sensorium::query {

struct TreeAnswer;

struct TreeRequest {
  static constexpr int64_t kDefaultDepth = 4;
  static constexpr int64_t kDefaultLimit = 200;

  Signature Describe();
  absl::StatusOr<TreeAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> root;
  std::optional<std::string> around;
  std::optional<std::string> task;
  int64_t depth = kDefaultDepth;
  int64_t limit = kDefaultLimit;
};

struct TreeSection {
  enum class Heading : uint8_t { kNone, kOutsideTasks, kTask, kThread, kThreadDuringTask };

  Heading heading = Heading::kNone;
  trace::Task task;
  std::string thread_name;
  std::optional<std::string> started_by;
  std::optional<int64_t> calls;
  std::vector<TreeRow> rows;
  Hidden hidden;
};
SENSORIUM_ENUM_NAMES(TreeSection::Heading, {kNone, "whole"}, {kOutsideTasks, "outside_tasks"},
                     {kTask, "task"}, {kThread, "thread"},
                     {kThreadDuringTask, "thread_during_task"});

// The sections that the budget had no room for.
struct OmittedSections {
  int64_t tasks = 0;
  int64_t failed_tasks = 0;
  int64_t threads = 0;
  std::string continuation;
};

struct TreeAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  TreeRequest request;
  std::optional<std::string> not_found;
  std::optional<Shortfall> shortfall;

  int64_t ancestors_omitted = 0;
  std::vector<TreeSection> sections;
  Hidden hidden;
  std::optional<std::string> continuation;
  std::optional<OmittedSections> omitted;
  std::optional<std::string> failed_task_command;  // For the first that is not shown in full.
};

std::string ToText(const TreeAnswer& answer);
void Describe(const TreeAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
