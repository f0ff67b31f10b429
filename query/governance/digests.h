
#ifndef QUERY_GOVERNANCE_DIGESTS_H_
#define QUERY_GOVERNANCE_DIGESTS_H_

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace sensorium::governance {

// The BLAKE2b-256 of a trace's tables and rows, however SQLite has laid them out in the file.
absl::StatusOr<std::string> ContentDigest(const std::filesystem::path& trace);

// As sha256sum prints it.
std::optional<std::string> FileDigest(const std::filesystem::path& file);

}  // namespace sensorium::governance

#endif  // QUERY_GOVERNANCE_DIGESTS_H_
