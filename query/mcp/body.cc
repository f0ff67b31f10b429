#include "query/mcp/body.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/base/utf8.h"
#include "re2/re2.h"

namespace sensorium::mcp {
namespace {

constexpr size_t kLongestTail = 4096;
constexpr size_t kLongestPendingLine = 65536;

// From the first line start after byte 0, which is there only to tell whether byte 1 is one.
std::string_view FromWholeLine(std::string_view text) {
  const size_t newline = text.find('\n');
  if (newline < text.size() - 1) return text.substr(newline + 1);
  text.remove_prefix(1);
  while (!text.empty() && IsContinuationByte(text.front())) text.remove_prefix(1);
  return text;
}

bool PosesAsOurs(const std::string& line) {
  static const RE2 kOurWords(
      R"(^[^\pL\pN]*(?:(?i:exit\s*-?\d+\s*:|no answer|running:|stderr\s*-|\d+ lines \(|)"
      R"((?:refocus )?verdict|licence:|dispositions:|matches:|sightings:|sites:)|)"
      R"(MATCH|DIVERGED|REFUSED|SATISFIED|SWALLOWED|INCOMPLETE|TRUNCATED|WITHHELD|not satisfied|)"
      R"(OLDER:|ELSEWHERE:|NOTHING WAS CHECKED|NEVER RECORDED))");
  return RE2::PartialMatch(line, kOurWords);
}

std::string PrintableButForTabs(const std::string& line) {
  if (text::IsPrintable(line)) return line;
  std::vector<std::string> cells = absl::StrSplit(line, '\t');
  for (std::string& cell : cells) cell = text::Printable(cell);
  return absl::StrJoin(cells, "\t");
}

}  // namespace

void CappedText::AppendEnds(std::string_view head, std::string_view tail) {
  head_ += head.substr(0, cap_ - head_.size());
  tail_ += tail;
  if (tail_.size() > 4 * kLongestTail) tail_.erase(0, tail_.size() - 2 * kLongestTail);
}

void CappedText::Append(std::string_view text) {
  AppendEnds(text, text);
  bytes_ += text.size();
  newlines_ += std::ranges::count(text, '\n');
}

void CappedText::Append(const CappedText& other) {
  AppendEnds(other.head_, other.tail_);
  bytes_ += other.bytes_;
  newlines_ += other.newlines_;
}

CappedText::Shown CappedText::Show(const std::vector<std::string>& narrowing) const {
  if (bytes_ <= cap_) return {head_};
  const size_t tail_room = std::min(kLongestTail, cap_ / 4);
  const std::string_view end = std::string_view(tail_).substr(tail_.size() - tail_room - 1);
  const std::string tail(FromWholeLine(end));
  // Half a line may start with any words at all.
  const bool tail_poses = end[end.size() - tail.size() - 1] != '\n' && PosesAsOurs(tail);

  std::string head = head_.substr(0, cap_ - tail_room);
  const size_t newline = head.rfind('\n');
  const bool head_is_whole = newline != std::string::npos;
  head.resize(head_is_whole ? newline + 1 : Utf8Prefix(head_, head.size() - 1).size());

  const auto bytes = static_cast<int64_t>(bytes_ - head.size() - tail.size());
  const int64_t lines = newlines_ - std::ranges::count(head, '\n') - std::ranges::count(tail, '\n');
  return {absl::StrCat(head, head_is_whole ? "" : "\n", "[... ", lines, " lines (", bytes,
                       " bytes) omitted; narrow with: ",
                       narrowing.empty() ? "nothing on this tool" : absl::StrJoin(narrowing, ", "),
                       " ...]\n", tail_poses ? "| " : "", tail),
          bytes};
}

void OutputFilter::Feed(std::string_view chunk) {
  for (size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos;) {
    pending_ += chunk.substr(0, end);
    if (pending_.ends_with('\r')) pending_.pop_back();
    Flush(pending_.size());
    text_.Append("\n");
    chunk.remove_prefix(end + 1);
  }
  pending_ += chunk;
  if (pending_.size() > kLongestPendingLine) {
    Flush(Utf8Prefix(pending_, pending_.size() - 1).size());
  }
}

const CappedText& OutputFilter::Finish() {
  Flush(pending_.size());
  return text_;
}

void OutputFilter::Flush(size_t bytes) {
  if (bytes == 0) return;
  last_line_ = PrintableButForTabs(pending_.substr(0, bytes));
  pending_.erase(0, bytes);
  if (speaker_ == Speaker::kProgram && !text_.EndsMidLine() && PosesAsOurs(last_line_)) {
    text_.Append("| ");
  }
  text_.Append(last_line_);
}

}  // namespace sensorium::mcp
