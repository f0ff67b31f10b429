#include "test/runner/script.h"

#include <re2/re2.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace sensorium::test {
namespace {

// A mistyped step must not pass for prose, or the test would silently check less. So prose never
// starts as a step does, and among the steps it starts a sentence or goes on with one.
bool IsProse(const std::string& line, bool must_start_sentence) {
  if (RE2::PartialMatch(line, R"((?i)^\s*//+\s*([-+$]|\d+\s*x\b|\d+x|exit\s*\w*$|record$|)"
                              R"((cmake|record|traces?|variants?)\s*:))")) {
    return false;
  }
  return !must_start_sentence || RE2::PartialMatch(line, "^//($| [A-Z`]| clang-format )");
}

}  // namespace

absl::StatusOr<Script> ParseScript(std::string_view source) {
  const std::vector<std::string> lines =
      absl::StrSplit(absl::StrReplaceAll(std::string(source), {{"\r\n", "\n"}}), '\n');
  std::vector<std::pair<std::string, std::string>> line_labels;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (std::string label; RE2::PartialMatch(lines[index], R"(// (@\w+)$)", &label)) {
      line_labels.emplace_back(label, std::to_string(index + 1));
    }
  }

  Script script;
  bool follows_prose = false;
  for (size_t number = 0; const std::string& line : lines) {
    ++number;
    std::string word;
    std::string rest;
    if (!RE2::FullMatch(line, R"(// (cmake:|variants:|record:|\$|\+|-|\d+x)(?: (.*))?)", &word,
                        &rest) &&
        !RE2::FullMatch(line, R"(// (exit) (\d+))", &word, &rest) &&
        !RE2::FullMatch(line, "// (traces: none)", &word)) {
      const bool is_among_steps = !script.steps.empty() && line.starts_with("//");
      if (!IsProse(line, is_among_steps && !follows_prose)) {
        return absl::InvalidArgumentError(
            absl::StrCat("line ", number, " is neither a step nor a sentence: ", line));
      }
      follows_prose = line.starts_with("// ");
      continue;
    }
    follows_prose = false;
    if (word == "variants:") continue;  // The build reads these.
    rest = absl::StrReplaceAll(rest, line_labels);
    if (std::string label; word == "-" && RE2::PartialMatch(rest, R"((@[a-z_]\w*))", &label)) {
      return absl::InvalidArgumentError(
          absl::StrCat("no line is labelled ", label, "; for a plain @, write [@]: ", line));
    }
    if (word == "traces: none") {
      script.leaves_traces = false;
    } else if (word == "cmake:") {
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
