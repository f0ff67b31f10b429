// Notes in a trace which lines of its sources spell a secret, so that the page can mask them. The
// trace itself may hold no sign of a secret that only another process withheld.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_SECRETS_IN_SOURCES_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_SECRETS_IN_SOURCES_H_

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "absl/status/status.h"
#include "query/trace/redact/known_secrets.h"

namespace sensorium::convert {

class SecretsInSources {
 public:
  explicit SecretsInSources(const trace::KnownSecrets& secrets) : secrets_(secrets) {}

  // Several threads may call it at once.
  absl::Status NoteIn(const std::filesystem::path& trace);

 private:
  std::set<int64_t> LinesOf(const std::filesystem::path& source);

  const trace::KnownSecrets& secrets_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::set<int64_t>> lines_;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_SECRETS_IN_SOURCES_H_
