// Finds a recorded file on this machine. A trace holds only each file's hash, which tells whether
// it is still the one that was compiled.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/base/files.h"
#include "query/model/recording.h"

namespace sensorium::picture {

enum class SourceState : uint8_t { kShown, kMissing, kEdited, kUnhashed, kTooLarge, kNotWanted };
SENSORIUM_ENUM_NAMES(SourceState, {kShown, "shown"}, {kMissing, "missing"}, {kEdited, "edited"},
                     {kUnhashed, "unhashed"}, {kTooLarge, "too_large"}, {kNotWanted, "not_wanted"});

// Why it is not shown, in a few words.
const char* ProblemOf(SourceState state);

struct FoundSource {
  SourceState state = SourceState::kMissing;
  fs::path file = {};  // Absolute. Empty if there is no such file.
};

class SourceFinder {
 public:
  // `checkout` is tried before the recorded directory, and then the current one.
  SourceFinder(query::Recording& recording, const std::optional<std::string>& checkout);

  // `path` is as ShortPath gives it. `contents` is set if the file is the recorded one.
  FoundSource Read(const std::string& path, std::string& contents);
  const FoundSource& Locate(const std::string& path);

  // What the trace calls a file of this machine; empty if none of its functions was called.
  std::string RecordedNameOf(const fs::path& file);

 private:
  query::Recording& recording_;
  std::map<std::string, std::string> digests_;
  std::vector<fs::path> directories_;
  std::map<std::string, FoundSource> located_;
};

}  // namespace sensorium::picture
