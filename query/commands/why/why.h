#ifndef QUERY_COMMANDS_WHY_WHY_H_
#define QUERY_COMMANDS_WHY_WHY_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/command/advice.h"
#include "query/command/parameter.h"
#include "query/commands/why/derivation.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct WhyAnswer;

struct WhyRequest {
  static constexpr int64_t kDefaultLimit = 30;

  Signature Describe();
  absl::StatusOr<WhyAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string event;
  std::string name;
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
  std::optional<FocusRemedy> focus;
  std::optional<std::string> whole_recording;  // A command, if the derivation met a gap.
  std::optional<std::string> continuation;
};

std::string ToText(const WhyAnswer& answer);
void Describe(const WhyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WHY_WHY_H_
