#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/activation.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"
#include "query/model/tree_walk.h"

namespace sensorium::query {

// A frame as it stood when something failed beneath it.
struct FailureSnapshot {
  std::string kind;
  std::optional<int64_t> line;
  std::vector<trace::Value> arguments;
};

struct FrameDetail {
  Activation activation;
  trace::Code code;
  std::optional<trace::Task> task;
  std::optional<std::string> thread_name;  // Unless it is the main thread.
  std::optional<std::string> caller;
  std::optional<std::string> frameless_caller;

  std::vector<trace::Event> timeline;  // All that happened in the frame itself.
  int64_t timeline_omitted = 0;
  std::string timeline_continuation;
  bool has_lines = false;
  bool is_focused = false;
  LineGaps line_gaps;  // Of its function, over all of its calls.
  std::optional<std::string> focus_command;

  std::vector<FailureSnapshot> snapshots;
  std::vector<TreeRow> children;
  Hidden hidden_children;
  std::string continuation;  // Shows the hidden children.
};

struct FrameAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  std::optional<FrameDetail> detail;
  std::string not_found;
  std::optional<std::string> unframed_command;  // Shows the calls, if none of them has a frame.
  std::optional<Shortfall> shortfall;

  // Under --fn: which activation this is, and of how many.
  int64_t nth = 1;
  std::optional<CallTotals> activations;
};

struct FrameRequest {
  static constexpr int64_t kDefaultLimit = 200;

  Signature Describe();
  absl::StatusOr<FrameAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> frame;
  std::optional<std::string> function;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t nth = 1;
  int64_t limit = kDefaultLimit;
};

std::string ToText(const FrameAnswer& answer);
void Describe(const FrameAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
