// The questions and answers written in a test program's comments. test/README.md gives the syntax.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sensorium::test {

struct Expectation {
  std::string pattern;
  std::optional<int> count;  // Otherwise at least one match.
};

struct Step {
  std::string command;
  // The command is `cmake-sensorium run`'s options and the program's arguments, and the recorded
  // program must print and exit as the plain one does.
  bool compares_with_plain = false;
  std::optional<int> status;
  std::vector<Expectation> expectations;
};

struct Script {
  std::string cmake;
  bool leaves_traces = true;
  std::vector<Step> steps;
};

absl::StatusOr<Script> ParseScript(std::string_view source);

}  // namespace sensorium::test
