// Suspects as SARIF 2.1.0, which code-review sites show beside the lines of a pull request.

#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "query/commands/doctor/doctor.h"

namespace sensorium::query {

Parameter SarifParameter(std::optional<std::string>& file);

// With no failure the file has no results, which clears those of an earlier run.
absl::Status WriteSarif(const std::string& file, const trace::Store& store,
                        const DoctorAnswer& answer);

}  // namespace sensorium::query
