#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace sensorium::trace {

// The BLAKE2b-256 of a trace's tables and rows, however SQLite has laid them out in the file. It
// covers whatever the file holds, so that a table or column that was added is noticed too.
absl::StatusOr<std::string> ContentDigest(const std::filesystem::path& trace);

}  // namespace sensorium::trace
