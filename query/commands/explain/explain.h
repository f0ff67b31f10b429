#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/commands/doctor/doctor.h"

namespace sensorium::query {

struct ExplainRequest {
  static constexpr int64_t kDefaultSeconds = 30;

  Signature Describe();
  // The answer is `doctor`'s, of the new trace if there is one.
  absl::StatusOr<DoctorAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  std::optional<std::string> task;
  std::optional<std::string> build_dir;
  int64_t seconds = kDefaultSeconds;
  int64_t budget = DoctorRequest::kDefaultBudget;
  std::optional<std::string> sarif;
};

}  // namespace sensorium::query
