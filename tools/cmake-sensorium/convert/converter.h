// Turns the spools of one invocation into traces in the store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace sensorium::convert {

// What the driver's closing lines need to know about one trace.
struct TraceSummary {
  std::string run_id;
  std::string program;    // The executable's base name.
  std::string test_name;  // Its ctest test, if any.
  std::optional<uint32_t> mpi_rank;
  bool from_build = false;
  bool failed = false;
  std::string failure;  // Why, in a few words: "exit 1", "signal 11", "timeout".
  std::vector<std::string> failed_cases;
  bool has_selected_case = false;  // The one that --case names.
  bool is_from_rerun = false;
  bool lacks_failed_case = false;  // It has only the evidence for that failure.
  bool incomplete = false;
  uint64_t calls = 0;   // All that were counted.
  uint64_t events = 0;  // Those in the trace.
  uint64_t bytes = 0;
  std::string index_entry;            // For the store's RunIndex.
  std::vector<std::string> warnings;  // To be shown, such as a spool that was cut off.
};

struct ConversionReport {
  std::vector<TraceSummary> traces;
  // Spools that could not be converted, each with its cause and remedy. They stay on disk.
  std::vector<absl::Status> errors;
  uint64_t processes_dropped = 0;  // Passing ones, which have no trace for lack of room.
};

class Converter {
 public:
  using Progress = std::function<void(size_t done, size_t total)>;

  // `spools` is an invocation's directory (records.h), or any directory that a program started by
  // hand was given as SENSORIUM_SPOOL. `store` is the store's root.
  Converter(std::filesystem::path spools, std::filesystem::path store);
  ~Converter();

  // Says that a launch is over and its launch.jsonl is final, so that spool space which the final
  // cut cannot want is given back, and its traces are begun, while other tests run. Optional;
  // returns at once.
  void LaunchFinished(const std::filesystem::path& launch_directory);

  // Makes the final cut, writes the remaining traces and deletes each spool that it converted.
  // An invocation's directory is deleted once it holds no spool. Call it once.
  ConversionReport Finish(const Progress& progress);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sensorium::convert
