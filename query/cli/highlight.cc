#include "query/cli/highlight.h"

#include <array>
#include <string_view>

#include "query/base/colour.h"
#include "re2/re2.h"

namespace sensorium::cli {

std::string Highlighted(const std::string& text) {
  // The first alternative is the program's own text; each later one is a group with a colour.
  static const RE2 kToken(
      R"re((?m)^ *\| .*|"(?:[^"\\\n]|\\.)*"|\B'(?:[^'\\\n]|\\.)*')re"
      R"re(|(\b(?:FAILED|DIVERGED|SWALLOWED|USE AFTER DESTROY)\b|!!|^error:))re"
      R"re(|(\b(?:INCOMPLETE|TRUNCATED|OLDER|ELSEWHERE|REFUSED|UNVERIFIED|NOTHING WAS CHECKED)\b|\[gap: [^\]\n]*\])re"
      R"re(|^warning:))re"
      R"re(|\b(MATCH|SATISFIED)\b)re"
      R"re(|(?:^ +|: )((?:cmake-)?sensorium [a-z].*))re"
      R"re(|(?:^| )([ef]\d+(?: e\d+)?)\b)re",
      RE2::Latin1);
  constexpr std::array kColours = {Colour::kRed, Colour::kYellow, Colour::kGreen, Colour::kCyan,
                                   Colour::kFaint};
  std::array<re2::StringPiece, kColours.size() + 1> groups;
  std::string result;
  size_t copied = 0;
  for (size_t at = 0;
       kToken.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), groups.size());
       at = groups[0].end() - text.data()) {
    for (size_t index = 0; index < kColours.size(); ++index) {
      const std::string_view word(groups.at(index + 1).data(), groups.at(index + 1).size());
      if (word.empty()) continue;
      const size_t start = word.data() - text.data();
      result.append(text, copied, start - copied).append(Painted(kColours.at(index), word));
      copied = start + word.size();
    }
  }
  return result.append(text, copied);
}

}  // namespace sensorium::cli
