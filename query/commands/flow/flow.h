#ifndef QUERY_COMMANDS_FLOW_FLOW_H_
#define QUERY_COMMANDS_FLOW_FLOW_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/flow/object_spec.h"
#include "query/commands/flow/sightings.h"
#include "query/model/recording.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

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

#endif  // QUERY_COMMANDS_FLOW_FLOW_H_
