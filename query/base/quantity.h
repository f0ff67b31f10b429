// Sizes and ages as users type them, and the time as our logs spell it.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace sensorium {

// A whole number, perhaps with K, M or G for powers of 1024. An error's message goes after the
// text: `is not a size`, `is too large`.
absl::StatusOr<int64_t> ParseBytes(const std::string& text);

// A whole number with s, m, h, d or w.
absl::StatusOr<int64_t> ParseSeconds(const std::string& text);

// `2024-05-01T12:00:00.000000Z`
std::string UtcNow();

}  // namespace sensorium
