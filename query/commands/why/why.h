#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/advice.h"
#include "query/command/parameter.h"
#include "query/model/origin/derivation.h"
#include "query/model/origin/line_reasons.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct WhyAnswer;

struct WhyRequest {
  static constexpr int64_t kDefaultLimit = 30;

  Signature Describe();
  absl::StatusOr<WhyAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> event;
  std::optional<std::string> name;
  std::optional<std::string> line;
  std::optional<std::string> task;
  int64_t limit = kDefaultLimit;
};

struct WhyAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  WhyRequest request;
  int64_t event_id = 0;
  std::optional<std::string> refusal;
  std::string not_found;

  Derivation derivation;
  std::optional<LineReasons> line;  // In its place, for --line.
  std::optional<FocusRemedy> focus;
  std::optional<std::string> whole_recording;  // A command, if the derivation met a gap.
  std::optional<std::string> continuation;
};

absl::StatusOr<WhyAnswer> WhyLine(const trace::Store& store, Recording& recording,
                                  const WhyRequest& request, const std::string& place);

std::string ToText(const WhyAnswer& answer);
void Describe(const WhyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
