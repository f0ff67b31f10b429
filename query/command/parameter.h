// How commands declare and check their parameters, whichever front end fills them in.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "query/format/json_fields.h"

namespace sensorium::query {

enum class ExitStatus : uint8_t { kYes = 0, kNo = 1, kWrongCall = 2, kUndecided = 3 };

// The empty rule: finding nothing is a plain no only if nothing was left out.
inline ExitStatus StatusOfEmptyAnswer(bool something_left_out) {
  return something_left_out ? ExitStatus::kUndecided : ExitStatus::kNo;
}

struct Parameter {
  // `--name` for a flag, a bare name for a positional argument.
  std::string name;
  // A plain string is required. A plain integer holds its default. A list takes each repeat.
  std::variant<bool*, int64_t*, std::optional<int64_t>*, std::string*, std::optional<std::string>*,
               std::vector<std::string>*>
      target;
  std::string help;
  std::string placeholder = "N";
  std::string alias = {};
  std::vector<std::string> choices = {};
  // For a list: a tool's caller must give at least one entry.
  bool required = false;
  // No tool has this field, as for a flag that writes a file or never lets the command end.
  bool command_line_only = false;
};

// What running a command does, which decides whether `sensorium mcp` offers it as a tool.
enum class Effect : uint8_t {
  kReads,     // Only reads the store: always a tool.
  kExecutes,  // Runs the user's programs: a tool where the operator allows that.
  kManages,   // Changes the store or writes files: never a tool.
};

struct Signature {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;
  Effect effect = Effect::kReads;
};

Parameter RunParameter(std::string& run);
Parameter RunOrInvocationParameter(std::string& run);
Parameter TaskParameter(std::optional<std::string>& task);
Parameter FunctionParameter(std::optional<std::string>& function);

absl::Status CheckAtLeast(const std::string& flag, int64_t value, int64_t least);

// Reads `e12` or `12`, if given, for the letter 'e'; likewise for 'f'.
absl::StatusOr<std::optional<int64_t>> ParseId(const std::optional<std::string>& text, char letter);

// Builds a `sensorium` command line for an answer to suggest.
class Suggestion {
 public:
  Suggestion(const std::string& command, const std::vector<std::string>& positionals)
      : command_(command), positionals_(positionals) {}

  Suggestion& Flag(const std::string& flag, const std::optional<std::string>& value);
  Suggestion& Flag(const std::string& flag, int64_t value, int64_t unless_default = -1);

  // Quoted for a shell.
  std::string Text() const;

 private:
  std::string command_;
  std::vector<std::string> positionals_;
  std::vector<std::string> flags_;
};

}  // namespace sensorium::query
