// Writes how a rerun came out into its own trace, as format 4's `refocus_*` keys.

#ifndef QUERY_COMMANDS_REFOCUS_STAMP_H_
#define QUERY_COMMANDS_REFOCUS_STAMP_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "query/commands/diff/comparison.h"
#include "query/commands/refocus/licence.h"

namespace sensorium::query {

struct Stamp {
  std::string original;
  const RunComparison& comparison;
  const Licence* licence = nullptr;
  std::optional<std::string> task = {};
  std::optional<int64_t> siblings = {};
};

// All of it or none. Nothing in this process may be reading the trace.
absl::Status WriteStamp(const std::filesystem::path& trace, const Stamp& stamp);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_REFOCUS_STAMP_H_
