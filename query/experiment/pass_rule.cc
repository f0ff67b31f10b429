#include "query/experiment/pass_rule.h"

#include <algorithm>

#include "query/base/json_reader.h"
#include "re2/re2.h"

namespace sensorium::experiment {
namespace {

// In CMake's patterns a backslash only quotes, braces are plain, and a dot matches a newline.
bool HasMatch(const std::string& text, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    std::string same = "(?s)";
    for (size_t at = 0; at < pattern.size(); ++at) {
      const bool is_quoted = pattern[at] == '\\' && at + 1 < pattern.size();
      const std::string one(1, pattern[is_quoted ? ++at : at]);
      same += is_quoted || one == "{" || one == "}" ? RE2::QuoteMeta(one) : one;
    }
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    return RE2::PartialMatch(text, RE2(same, options));
  });
}

}  // namespace

PassRule PassRule::Of(std::string_view listing, const std::string& test_name) {
  PassRule rule;
  JsonReader reader;
  for (const JsonNode& test : reader.Parse(listing)["tests"]) {
    if (test["name"].text != test_name) continue;
    for (const JsonNode& property : test["properties"]) {
      const std::string_view name = property["name"].text;
      if (name == "PASS_REGULAR_EXPRESSION") rule.required = property["value"].Texts();
      if (name == "FAIL_REGULAR_EXPRESSION") rule.forbidden = property["value"].Texts();
      if (name == "WILL_FAIL") rule.will_fail = property["value"].IsTrue();
    }
  }
  return rule;
}

bool PassRule::Passes(const ProtectedEnd& end) const {
  if (end.kind != ProtectedEnd::Kind::kEnded || end.status.signal != 0) return false;
  const bool succeeds = (required.empty() ? end.status.ok() : HasMatch(end.output, required)) &&
                        !HasMatch(end.output, forbidden);
  return succeeds != will_fail;
}

}  // namespace sensorium::experiment
