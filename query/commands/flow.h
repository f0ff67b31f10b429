#ifndef QUERY_COMMANDS_FLOW_H_
#define QUERY_COMMANDS_FLOW_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/analysis/flow/object_spec.h"
#include "query/analysis/flow/sightings.h"
#include "query/analysis/recording.h"
#include "query/analysis/state/statements.h"
#include "query/commands/parameter.h"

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

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_H_
