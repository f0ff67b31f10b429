#include "query/format/source/source_text.h"

#include <re2/re2.h>

#include <algorithm>

#include "query/base/utf8.h"

namespace sensorium::picture {
namespace {

constexpr size_t kTabWidth = 4;
constexpr int64_t kMostLinesAbove = 6;
constexpr int64_t kMostLinesBelow = 200;

size_t IndentOf(const std::string& line) { return line.find_first_not_of(' '); }

}  // namespace

std::vector<std::string> SourceLines(std::string_view contents) {
  contents = WithoutByteOrderMark(contents);
  const bool is_latin1 = !IsUtf8(contents);
  std::vector<std::string> lines(1);
  char previous = '\0';
  for (const char byte : contents) {
    std::string& line = lines.back();
    if (byte == '\r' || byte == '\n') {
      if (previous != '\r' || byte != '\n') lines.emplace_back();
    } else if (byte == '\t') {
      line.append(kTabWidth - (line.size() % kTabWidth), ' ');
    } else if (is_latin1) {
      AppendCharacter(static_cast<uint8_t>(byte), line);
    } else {
      line += byte;
    }
    previous = byte;
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

LineRange ExtentOfFunction(const std::vector<std::string>& lines, int64_t named, int64_t reached) {
  static const RE2 kAbove(R"(^ *(//|/?\*|template\b|#\[))");
  static const RE2 kGoesOn(R"(^ *([{):#]|$))");
  static const RE2 kCloses(R"(^ *\})");
  static const RE2 kOneLiner(R"(\}[);, ]*(//.*)?$)");
  const int64_t count = std::ssize(lines);
  if (named < 1 || named > count) return {1, 0};
  LineRange range = {named, std::clamp(reached, named, count)};
  while (range.first > std::max<int64_t>(1, named - kMostLinesAbove) &&
         RE2::PartialMatch(lines[range.first - 2], kAbove)) {
    --range.first;
  }
  if (range.last == named && RE2::PartialMatch(lines[named - 1], kOneLiner)) return range;

  const size_t indent = IndentOf(lines[named - 1]);
  const auto closes = [&](int64_t line) {
    return IndentOf(lines[line - 1]) <= indent && RE2::PartialMatch(lines[line - 1], kCloses);
  };
  const int64_t furthest = std::min(count, range.last + kMostLinesBelow);
  for (; range.last < furthest && !closes(range.last); ++range.last) {
    const std::string& next = lines[range.last];
    if (IndentOf(next) <= indent && !RE2::PartialMatch(next, kGoesOn) && !closes(range.last + 1))
      break;
  }
  while (range.last > std::max(named, reached) &&
         IndentOf(lines[range.last - 1]) == std::string::npos)
    --range.last;
  return range;
}

}  // namespace sensorium::picture
