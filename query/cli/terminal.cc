#include "query/cli/terminal.h"

#include <unistd.h>

#include <array>
#include <string_view>

#include "query/base/colour.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "re2/re2.h"

namespace sensorium::cli {
namespace {

// Verdicts, warnings and commands to ask next stand out, and ids recede. What the recorded program
// said is left as it is, so that its words never look like a verdict.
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

// Answers give a place from the source directory, and one usually asks from the build tree.
std::string WithPlacesFromHere(const std::string& text, const fs::path& source_dir) {
  // The program's own text and our commands stay as they are.
  static const RE2 kPlace(R"re((?m)^ *\| .*|"(?:[^"\\\n]|\\.)*"|sensorium [a-z].*)re"
                          R"re(|(?: at ([^:"\n]+)|([^\s:"(\[]+)):\d)re",
                          RE2::Latin1);
  const fs::path here = Normalized(".");
  const bool is_near = IsWithin(here, source_dir.parent_path()) || IsWithin(source_dir, here);
  std::array<re2::StringPiece, 3> groups;
  std::string result;
  size_t copied = 0;
  for (size_t at = 0;
       kPlace.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    const re2::StringPiece path = groups[1].empty() ? groups[2] : groups[1];
    const fs::path file = source_dir / std::string(path.data(), path.size());
    const bool is_place = !path.empty() && !path.starts_with("/") && IsFile(file);
    // After `at` a path may have spaces, but so may other words.
    at = (is_place || groups[1].empty() ? groups[0].end() : path.begin()) - text.data();
    if (!is_place) continue;
    const size_t start = path.data() - text.data();
    result.append(text, copied, start - copied)
        .append(text::Printable((is_near ? file.lexically_relative(here) : file).string()));
    copied = start + path.size();
  }
  return result.append(text, copied);
}

}  // namespace

std::string ForReader(int fd, const std::string& text, const std::string& source_dir) {
  const bool moves_places = isatty(fd) != 0 && !source_dir.empty();
  const std::string shown = moves_places ? WithPlacesFromHere(text, source_dir) : text;
  return WantsColour(fd) ? Highlighted(shown) : shown;
}

}  // namespace sensorium::cli
