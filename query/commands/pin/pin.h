// Keeping a trace from `gc`.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct PinAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::string run;
  bool is_pinned = false;
  bool was_pinned = false;
};

struct PinRequest {
  Signature Describe();
  absl::StatusOr<PinAnswer> Run(const trace::Store& store) const;

  std::string run;
};

// The id of the run that `reference` names, which must lie in the store.
absl::StatusOr<std::string> IdInStore(const trace::Store& store, const std::string& reference);

std::string ToText(const PinAnswer& answer);
void Describe(const PinAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
