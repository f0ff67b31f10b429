#include "test/runner/script.h"

#include <re2/re2.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace sensorium::test {

absl::StatusOr<Script> ParseScript(std::string_view source) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(source), '\n');
  std::vector<std::pair<std::string, std::string>> line_labels;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (std::string label; RE2::PartialMatch(lines[index], R"(// (@\w+)$)", &label)) {
      line_labels.emplace_back(label, std::to_string(index + 1));
    }
  }

  Script script;
  for (const std::string& line : lines) {
    std::string word;
    std::string rest;
    if (!RE2::FullMatch(line, R"(// (cmake:|record:|\$|exit|\+|-|\d+x)(?: (.*))?)", &word, &rest))
      continue;
    rest = absl::StrReplaceAll(rest, line_labels);
    if (word == "cmake:") {
      absl::StrAppend(&script.cmake, rest, "\n");
    } else if (word == "record:" || word == "$") {
      script.steps.push_back({rest, word == "record:", std::nullopt, {}});
    } else if (script.steps.empty() || rest.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("this follows no command or is empty: ", line));
    } else if (word == "exit") {
      script.steps.back().status = std::stoi(rest);
    } else {
      script.steps.back().expectations.push_back({rest, word == "+"   ? std::optional<int>()
                                                        : word == "-" ? 0
                                                                      : std::stoi(word)});
    }
  }
  if (script.steps.empty()) return absl::InvalidArgumentError("the program asks nothing");
  return script;
}

}  // namespace sensorium::test
