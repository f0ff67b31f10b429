#include "query/trace/redact/secret_patterns.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>

#include "absl/strings/match.h"
#include "rt/abi/frameworks.h"

namespace sensorium::trace {
namespace {

struct Pattern {
  // Every match holds one of these, in some letter case. Each has at least three characters.
  std::array<absl::string_view, 5> clues;
  // Its groups are what is found; without a group, the whole match is.
  const char* expression;
  bool is_assertion = false;
};

constexpr Pattern kGeneralPatterns[] = {
    {{"://"}, R"(://[^/\s\v:@]{0,64}:([^@\s\v/]{1,256}(?:@[^@\s\v/"',;]*)*)@)"},
    {{"@tcp(", "@unix("}, R"(\w:([^\s\v:]{1,256})@(?:tcp|unix)\()"},
    // Without its last line, a key ends where the lines stop looking like one's.
    {{"-begin "},
     R"((?m)-----BEGIN [A-Z ]*PRIVATE KEY-----((?s:.*?))-----END [A-Z ]*PRIVATE KEY-----|)"
     R"(-----BEGIN [A-Z ]*PRIVATE KEY-----(.*(?:\n[ \t]*(?:[\w+/=]*|(?:Proc-Type|DEK-Info):.*)\r?$)*))"},
    {{"bearer", "basic"}, R"(\b(?i:bearer|basic)[\s\v]+([\w.~+/=-]{16,}))"},
    {{"authorization:"}, R"((?i:authorization): *[A-Za-z]+ +([\w.~+/=-]{8,})(?:[\r\n"']|\z))"},
    {{"cookie:"}, R"((?i:cookie): *[\w-]+=([^\s"';]+(?:; *[\w-]+=[^\s"';]+)*))"},
    {{"password>", "secret>"}, R"(<(?i:\w*(?:password|secret))>([^<\n]+)</)"},
    // Only with a digit, since help and error messages name these options too.
    {{"password ", "secret ", "token ", "api-key "},
     R"(--(?:\w+-)?(?:password|secret|token|api-key) (\w[^\s"']*\d[^\s"']*))"},
    {{"eyj"}, R"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"},
    {{"sk-ant-"}, R"(\bsk-ant-[\w-]{20,})"},
    {{"sk-"}, R"(\bsk-[\w-]{20,})"},
    {{"k_live_", "k_test_"}, R"(\b[sr]k_(?:live|test)_[[:alnum:]]{16,})"},
    {{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, R"(\bgh[pousr]_[[:alnum:]]{20,})"},
    {{"github_pat_"}, R"(\bgithub_pat_\w{20,})"},
    {{"glpat-"}, R"(\bglpat-[\w-]{20,})"},
    {{"xox"}, R"(\bxox[abprs]-[[:alnum:]-]{10,})"},
    {{"akia", "asia"}, R"(\bA[KS]IA[0-9A-Z]{16}\b)"},
    {{"aiza"}, R"(\bAIza[\w-]{35}\b)"},
    {{"hf_"}, R"(\bhf_[[:alnum:]]{20,})"},
    {{"npm_"}, R"(\bnpm_[[:alnum:]]{20,})"},
    {{"pypi-"}, R"(\bpypi-[\w-]{20,})"},
    {{"dop_v1_"}, R"(\bdop_v1_[a-f0-9]{20,})"},
    {{"shpat_"}, R"(\bshpat_[a-f0-9]{20,})"},
    {{"sg."}, R"(\bSG\.[\w-]{16,}\.[\w-]{16,})"},
    {{"assertion `"}, R"(Assertion `(.*)' failed)", true},
};

constexpr size_t kPatternCount = [] {
  size_t count = std::size(kGeneralPatterns);
  for (const abi::Framework& framework : abi::kFrameworks) {
    for (const abi::CheckReport& report : framework.reports) count += report.clue.empty() ? 0 : 1;
  }
  return count;
}();

constexpr auto kPatterns = [] {
  std::array<Pattern, kPatternCount> patterns{};
  auto* next = std::ranges::copy(kGeneralPatterns, patterns.begin()).out;
  for (const abi::Framework& framework : abi::kFrameworks) {
    for (const auto& [clue, expression] : framework.reports) {
      if (!clue.empty())
        *next++ = {{absl::string_view(clue.data(), clue.size())}, expression, true};
    }
  }
  return patterns;
}();

using PatternSet = std::bitset<kPatternCount>;

// Finds the patterns whose clues a text holds. The low five bits of a letter are the same in both
// cases, so those of three bytes index a table that rules out nearly every position.
class Prefilter {
 public:
  Prefilter() {
    for (const Pattern& pattern : kPatterns) {
      for (const absl::string_view clue : pattern.clues) {
        if (!clue.empty()) clue_starts_.set(Shift(Shift(Shift(0, clue[0]), clue[1]), clue[2]));
      }
    }
  }

  PatternSet Candidates(std::string_view text) const {
    PatternSet candidates;
    uint32_t window = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      window = Shift(window, text[at]);
      if (clue_starts_[window] && at >= 2) candidates |= StartedBy(text.substr(at - 2));
    }
    return candidates;
  }

 private:
  static constexpr uint32_t kWindows = 1U << 15;

  static uint32_t Shift(uint32_t window, char c) { return ((window << 5) | (c & 31)) % kWindows; }

  static PatternSet StartedBy(std::string_view text) {
    PatternSet patterns;
    for (size_t index = 0; index < kPatternCount; ++index) {
      for (const absl::string_view clue : kPatterns[index].clues) {
        if (!clue.empty() && ((clue[0] ^ text[0]) & 31) == 0 &&
            absl::StartsWithIgnoreCase({text.data(), text.size()}, clue)) {
          patterns.set(index);
        }
      }
    }
    return patterns;
  }

  std::bitset<kWindows> clue_starts_;
};

// Compiled on first use, and as Latin-1 so that bytes which are not UTF-8 hide nothing.
const RE2& Compiled(size_t index) {
  static const auto* const kExpressions = [] {
    auto* expressions = new std::array<re2::LazyRE2, kPatternCount>{};
    for (size_t i = 0; i < kPatternCount; ++i) {
      (*expressions)[i].pattern_ = kPatterns[i].expression;
      (*expressions)[i].options_ = RE2::Latin1;
    }
    return expressions;
  }();
  return *(*kExpressions)[index];
}

void AddMatches(size_t index, std::string_view text, PatternMatches& matches) {
  const RE2& expression = Compiled(index);
  const int count = expression.NumberOfCapturingGroups();
  std::array<re2::StringPiece, 3> groups;
  const auto group = [&](int n) { return std::string_view(groups[n].data(), groups[n].size()); };
  for (size_t searched = 0; expression.Match({text.data(), text.size()}, searched, text.size(),
                                             RE2::UNANCHORED, groups.data(), count + 1);
       searched = groups[0].data() - text.data() + groups[0].size()) {
    if (kPatterns[index].is_assertion) {
      matches.assertions.push_back({group(1), group(2)});
      continue;
    }
    for (int n = std::min(count, 1); n <= count; ++n) {
      if (!group(n).empty()) matches.secrets.push_back(group(n));
    }
  }
}

}  // namespace

PatternMatches MatchSecretPatterns(std::string_view text) {
  static const Prefilter kPrefilter;
  PatternMatches matches;
  const PatternSet candidates = kPrefilter.Candidates(text);
  for (size_t index = 0; candidates.any() && index < kPatternCount; ++index) {
    if (candidates[index]) AddMatches(index, text, matches);
  }
  return matches;
}

}  // namespace sensorium::trace
