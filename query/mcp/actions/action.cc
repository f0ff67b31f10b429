#include "query/mcp/actions/action.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/digest.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/base/process.h"
#include "query/mcp/command_tools.h"

namespace sensorium::governance {
namespace {

constexpr size_t kLongestWord = 4096;

// The program that the driver is told to start, or the driver itself if it builds the program.
fs::path ExecutableOf(const Action& action) {
  const std::optional<std::string> program = mcp::ForeignProgram(action.argv, action.directory);
  if (!program) return mcp::DriverPath();
  if (absl::StrContains(*program, '/')) return fs::path(action.directory) / *program;
  const fs::path found = FindOnPath(*program);
  return found.empty() ? fs::path(*program) : found;
}

}  // namespace

bool IsPlainWord(const std::string& word) {
  return !word.empty() && word.size() <= kLongestWord && word.find_first_of("-@+") != 0 &&
         text::IsPrintable(word);
}

std::string Slot::Describe() const {
  if (!values.empty()) return "one of " + absl::StrJoin(values, ", ");
  if (!pattern) return absl::StrCat("an integer from ", least, " to ", most);
  return absl::StrCat("a string that matches ", pattern->pattern(), " (printable, 1 to ",
                      kLongestWord, " bytes, not starting with -, + or @)");
}

std::optional<std::string> Slot::WordFor(const Json& value) const {
  if (values.empty() && !pattern) {
    const bool fits = mcp::IsInteger(value) && value >= least && value <= most;
    return fits ? std::optional(absl::StrCat(value.get<int64_t>())) : std::nullopt;
  }
  if (!value.is_string()) return std::nullopt;
  const std::string word = value;
  const bool fits = IsPlainWord(word) && (pattern ? RE2::FullMatch(word, *pattern)
                                                  : std::ranges::count(values, word) > 0);
  return fits ? std::optional(word) : std::nullopt;
}

const Slot* Action::SlotAt(const std::string& word) const {
  if (!word.starts_with('{') || !word.ends_with('}')) return nullptr;
  const auto slot = slots.find(word.substr(1, word.size() - 2));
  return slot == slots.end() ? nullptr : &slot->second;
}

absl::StatusOr<std::vector<std::string>> Action::Fill(const Json& parameters) const {
  std::vector<std::string> faults;
  for (const auto& [name, value] : parameters.items()) {
    if (!slots.contains(name)) faults.push_back(absl::StrCat(id, " has no parameter ", name));
  }
  std::map<const Slot*, std::string> words;
  for (const auto& [name, slot] : slots) {
    if (const std::optional<std::string> word = slot.WordFor(mcp::MemberOf(parameters, name))) {
      words[&slot] = *word;
    } else {
      faults.push_back(absl::StrCat(name, " must be ", slot.Describe()));
    }
  }
  if (!faults.empty()) return absl::InvalidArgumentError(absl::StrJoin(faults, "; "));
  std::vector<std::string> command = argv;
  for (std::string& word : command) {
    if (const Slot* slot = SlotAt(word)) word = words.at(slot);
  }
  return command;
}

bool Action::Matches(const std::vector<std::string>& command) const {
  return std::ranges::equal(
      argv, command, [this](const std::string& ours, const std::string& word) {
        const Slot* slot = SlotAt(ours);
        if (slot == nullptr) return ours == word;
        int64_t number = 0;
        return slot->WordFor(word) ||
               (absl::SimpleAtoi(word, &number) && slot->WordFor(number) == word);
      });
}

std::optional<std::string> Action::Obstacle() const {
  if (!IsDirectory(directory)) return "its directory " + directory + " does not exist";
  const fs::path executable = ExecutableOf(*this);
  if (executable.is_relative() || !IsFile(executable) || access(executable.c_str(), X_OK) != 0) {
    return "there is no executable " + executable.string();
  }
  if (sha256.empty()) return std::nullopt;
  const std::optional<std::string> contents = ReadFile(executable);
  const std::string digest = contents ? Sha256Hex(*contents) : "unknown";
  if (digest == sha256) return std::nullopt;
  return absl::StrCat("the SHA-256 of ", executable.string(), " is ", digest, ", not ", sha256);
}

}  // namespace sensorium::governance
