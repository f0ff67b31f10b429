#include "tools/cmake-sensorium/run/ctest_arguments.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

struct CtestOption {
  std::string name;
  std::optional<std::string> value;
};

// Takes the option at `at`, and its value if it is one that matters here. That may be the next
// word, or follow `=` or a short name.
CtestOption TakeOption(const Arguments& arguments, size_t& at) {
  static const RE2 kTakesValue(
      "(?s)(-[ACIO]|--(?:build-config|timeout|add-notes|tests-information|output-log|output-junit|"
      "resource-spec-file|(?:tests|exclude)-from-file|test-dir|preset|build-and-test))(=?)(.*)",
      RE2::Latin1);
  const std::string& word = arguments[at];
  std::string name;
  std::string sign;
  std::string value;
  if (!RE2::FullMatch(word, kTakesValue, &name, &sign, &value) ||
      (name.starts_with("--") && sign.empty() && !value.empty())) {
    return {word, std::nullopt};
  }
  if (word != name) return {name, value};
  return {name, at + 1 < arguments.size() ? std::optional(arguments[++at]) : std::nullopt};
}

}  // namespace

absl::StatusOr<CtestArguments> ParseCtestArguments(const Arguments& arguments) {
  static const RE2 kLeavesTheShadowTree("--(test-dir|preset|build-and-test)");
  static const RE2 kMayNameFile("-[AI]|--(add-notes|tests-information)");
  CtestArguments parsed;
  Arguments& passed_on = parsed.passed_on;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "--") {  // The rest is for the tests.
      passed_on.insert(passed_on.end(), arguments.begin() + static_cast<ptrdiff_t>(at),
                       arguments.end());
      break;
    }
    const auto [name, value] = TakeOption(arguments, at);
    if (RE2::FullMatch(name, kLeavesTheShadowTree)) {
      return Problem(absl::StrCat("ctest's ", name, " would run tests outside the shadow tree"),
                     "Name the build tree with -B or --preset, ahead of any --.");
    }
    parsed.sets_timeout |= name == "--timeout";
    parsed.reruns_failed |= name == "--rerun-failed";
    if (name == "-Q" || name == "--quiet") {
      parsed.quiet = true;
    } else if (!value) {
      passed_on.push_back(name);
    } else if (name == "-C" || name == "--build-config") {
      parsed.configuration = *value;
    } else {
      const bool is_file =
          name != "--timeout" && (!RE2::FullMatch(name, kMayNameFile) || IsFile(*value));
      passed_on.insert(passed_on.end(), {name, is_file ? Normalized(*value).string() : *value});
    }
  }
  return parsed;
}

}  // namespace sensorium::driver
