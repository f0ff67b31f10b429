// Lasting consent, one file to a grant in the store's `consents/`. A server reads them for each
// call, so a revocation holds at once.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/trace/store/store.h"

namespace sensorium::governance {

struct Grant {
  std::string id;
  bool is_prefix = false;
  std::string directory;
  // For people, with any secret withheld. It is `digest` that a command must match.
  std::vector<std::string> command;
  std::string digest;
  std::string granted_utc;
};

absl::StatusOr<Grant> AddGrant(const trace::Store& store, const std::vector<std::string>& command,
                               const std::string& directory, bool is_prefix);

// Oldest first. A file that is not a grant allows nothing, and is left out.
std::vector<Grant> ListGrants(const trace::Store& store);

std::optional<Grant> FindGrant(const trace::Store& store, const std::vector<std::string>& command,
                               const std::string& directory);

absl::StatusOr<Grant> RevokeGrant(const trace::Store& store, const std::string& id);

}  // namespace sensorium::governance
