// A command that an operator allows, with the words that a caller may choose.

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/json_value.h"
#include "re2/re2.h"

namespace sensorium::governance {

// An enum if it has values, a string if it has a pattern, and otherwise an integer.
struct Slot {
  // What it takes, in words.
  std::string Describe() const;
  // The word of the argv that `value` becomes, if it fits.
  std::optional<std::string> WordFor(const Json& value) const;

  std::string description;
  std::vector<std::string> values;
  std::shared_ptr<const re2::RE2> pattern;
  int64_t least = 0;
  int64_t most = 0;
};

// Whether no program takes the word for a flag, a file of flags or several lines.
bool IsPlainWord(const std::string& word);

struct Action {
  // The slot that a word of `argv` stands for, or null.
  const Slot* SlotAt(const std::string& word) const;

  // The argv, with each slot filled from the object `parameters`.
  absl::StatusOr<std::vector<std::string>> Fill(const Json& parameters) const;
  // Whether some parameters fill it to `command`.
  bool Matches(const std::vector<std::string>& command) const;

  // Why it cannot run now, if it cannot.
  std::optional<std::string> Obstacle() const;

  std::string id;
  std::string description;
  std::vector<std::string> argv;  // A slot is a whole word, `{name}`.
  std::map<std::string, Slot> slots;
  std::string directory;
  std::optional<double> timeout_seconds;
  std::optional<int64_t> max_output_bytes;
  std::string sha256;  // Empty if the executable is not pinned.
};

// Reads the file that `--actions` names. An error names the file, the entry and the field.
absl::StatusOr<std::vector<Action>> ReadActionCatalog(const std::filesystem::path& file);

}  // namespace sensorium::governance
