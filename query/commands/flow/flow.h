#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/flow/sightings.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

struct ObjectOrigin {
  std::optional<trace::Value> object;  // It has an `oid`.
  int64_t event_id = 0;

  // For `qualname:name`.
  int64_t calls = 0;
  std::vector<int64_t> other_calls;  // The next few.

  // Without an object.
  std::string not_found;
  std::optional<Shortfall> shortfall;
};

// `text` is `eN:name` or `qualname:name`. An error for a malformed one, and for a value that was
// withheld or has no identity.
absl::StatusOr<ObjectOrigin> FindObject(Recording& recording, const Scope& scope,
                                        const std::string& text);

struct FlowAnswer;

struct FlowRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<FlowAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> value;
  std::optional<std::string> object;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

struct FlowAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  FlowRequest request;
  std::optional<std::string> refusal;

  std::string subject;  // `the number 5`, `Cart#3`
  std::optional<ObjectOrigin> origin;
  std::optional<Sightings> sightings;  // Absent if the object was not found.
  std::optional<Continuity> continuity;
  bool has_line_events = false;
  std::optional<Shortfall> shortfall;
  LineGaps line_gaps;
  std::optional<std::string> continuation;
};

std::string ToText(const FlowAnswer& answer);
void Describe(const FlowAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
