#include "query/command/parameter.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/escape.h"
#include "query/trace/error_kinds.h"

namespace sensorium::query {

Parameter RunParameter(std::string& run) {
  return {"run", &run, "A run id, the start of one, `last`, or the path of a .db file", "RUN"};
}

Parameter RunOrInvocationParameter(std::string& run) {
  Parameter parameter = RunParameter(run);
  parameter.help += "; or an invocation's id, for all of its runs";
  return parameter;
}

Parameter TaskParameter(std::optional<std::string>& task) {
  return {"--task", &task, "Only this test case, and what other threads did during it", "NAME",
          "--case"};
}

Parameter FunctionParameter(std::optional<std::string>& function) {
  return {"--fn", &function,
          "A function, class or file, as for --focus; or a part of just one name", "NAME"};
}

absl::Status CheckAtLeast(const std::string& flag, int64_t value, int64_t least) {
  if (value >= least) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " must be at least ", least, ", not ", value));
}

absl::StatusOr<std::optional<int64_t>> ParseId(const std::optional<std::string>& text,
                                               char letter) {
  if (!text) return std::optional<int64_t>();
  const std::string digits = text->substr(text->starts_with(letter) ? 1 : 0);
  int64_t id = 0;
  if (std::ranges::all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &id)) {
    return std::optional(id);
  }
  return trace::RefError(absl::StrFormat("'%s' is not %s id; write it as %c12 or 12", *text,
                                         letter == 'e' ? "an event" : "a frame", letter));
}

Suggestion& Suggestion::Flag(const std::string& flag, const std::optional<std::string>& value) {
  if (value && value->starts_with('-')) {
    flags_.push_back(flag + "=" + *value);
  } else if (value) {
    flags_.insert(flags_.end(), {flag, *value});
  }
  return *this;
}

Suggestion& Suggestion::Flag(const std::string& flag, int64_t value, int64_t unless_default) {
  return value == unless_default ? *this : Flag(flag, absl::StrCat(value));
}

std::string Suggestion::Text() const {
  std::vector<std::string> argv = {"sensorium", command_};
  const auto append = [&argv](const std::vector<std::string>& words) {
    argv.insert(argv.end(), words.begin(), words.end());
  };
  if (std::ranges::any_of(positionals_, [](const auto& word) { return word.starts_with('-'); })) {
    append(flags_);
    argv.emplace_back("--");
    append(positionals_);
  } else {
    append(positionals_);
    append(flags_);
  }
  return text::ShellCommand(argv);
}

}  // namespace sensorium::query
