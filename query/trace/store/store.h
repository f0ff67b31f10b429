// The directory that holds traces, and the names of what is in it.

#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "query/base/files.h"

namespace sensorium::trace {

// `YYYYMMDD-HHMMSS-xxxxxx`: the start in local time, then random digits. Invocation ids too.
std::string NewRunId(std::chrono::system_clock::time_point start);

// The files that SQLite may keep beside a trace, whether they exist or not.
std::vector<std::filesystem::path> CompanionsOf(const std::filesystem::path& trace);

struct StoredRun {
  std::string id;
  std::filesystem::path path;
};

class Store {
 public:
  // $SENSORIUM_DIR, or ~/.sensorium if that is unset or empty; always absolute.
  static std::filesystem::path DefaultRoot();

  explicit Store(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path TracesDirectory() const { return root_ / "traces"; }
  std::filesystem::path SpoolsDirectory() const { return root_ / "spools"; }
  std::filesystem::path TracePath(const std::string& run_id) const {
    return TracesDirectory() / (run_id + ".db");
  }

  // Creates the store if need be and proves that a trace can be written. An error's message gives
  // the cause and the remedy.
  absl::Status PrepareForWriting() const;

  // In the order of their ids. A store that does not exist yet is empty.
  absl::StatusOr<std::vector<StoredRun>> ListRuns() const;

  uint64_t BytesOfTraces() const;

 private:
  std::filesystem::path root_;
};

}  // namespace sensorium::trace
