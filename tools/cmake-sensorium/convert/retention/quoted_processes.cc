// A report of a failed example shows what the program printed, as the added lines of a diff or
// after a word such as `got`; or it names the example's file on a line that says it failed. What
// was expected is no evidence, since an example that passed may have printed just that. A quotation
// counts only if it fits one process. The example is named by the last heading before it.
#include "tools/cmake-sensorium/convert/retention/quoted_processes.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "query/base/words.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/convert/spool/output_pieces.h"
#include "tools/cmake-sensorium/records/output_log.h"

namespace sensorium::convert {
namespace {

std::vector<std::string> TrimmedLines(const std::string& text) {
  std::vector<std::string> lines;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace()))
    lines.emplace_back(absl::StripAsciiWhitespace(line));
  return lines;
}

std::string PrintedBy(const Process& process) {
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  std::string printed;
  if (!file.ok()) return printed;
  for (const OutputPiece& piece : ReadOutputPieces(*file, process.outline)) {
    if (piece.record.descriptor == STDOUT_FILENO) printed += piece.text;
  }
  return printed;
}

class ReportReader {
 public:
  explicit ReportReader(const Launch& launch) {
    for (const OutputChunk& chunk : ReadOutputLog(launch.directory).value_or(OutputLog{}).chunks)
      report_ += chunk.data;
    for (size_t index = 0; index < launch.processes.size(); ++index) {
      const Process& process = launch.processes[index];
      if (!process.has_trace || process.parent) continue;
      const std::string printed = PrintedBy(process);
      letters_[index] = text::Squeezed(printed);
      for (const std::string& line : printed_[index] = TrimmedLines(printed))
        printers_[line].insert(index);
      for (const std::filesystem::path argument : process.argv) {
        for (const auto& name : {argument, argument.filename(), argument.stem()})
          takers_[name.string()].insert(index);
      }
    }
  }

  std::map<size_t, std::string> Read() && {
    static const RE2 kAdded(R"(^(?:\+|> )\s*(.*))", RE2::Latin1);
    static const RE2 kActual(R"((?i)\b(?:got|actual(?: output)?|received|but was)\b[\s:=]*(.*))",
                             RE2::Latin1);
    static const RE2 kFailed(R"((?i)fail|not ok|mismatch|differ)", RE2::Latin1);
    const std::vector<std::string> lines = TrimmedLines(report_);
    for (size_t at = 0; at < lines.size(); ++at) {
      if (lines[at].starts_with("+++ ")) continue;  // A diff's heading.
      std::string quoted;
      NoteHeading(lines[at]);
      if (RE2::PartialMatch(lines[at], kAdded, &quoted)) {
        NoteOutput(quoted);
      } else if (RE2::PartialMatch(lines[at], kActual, &quoted)) {
        NoteActual(quoted.empty() && at + 1 < lines.size() ? lines[at + 1] : quoted);
      }
      if (RE2::PartialMatch(lines[at], kFailed)) NoteArguments(lines[at]);
    }
    return by_output_.empty() ? by_argument_ : by_output_;
  }

 private:
  // As `Example 27 (lines 289-296)`, `FAIL: nested.md` or `not ok 3 - empty input`.
  void NoteHeading(const std::string& line) {
    static const RE2 kNumbered(R"((?i)^[=#*\[ ]*((?:example|test|case)[ #]+\d+)\b)", RE2::Latin1);
    static const RE2 kNamed(R"(^[=#*\[ ]*FAIL(?:ED)?[\]: ]+([^\s:]+)(?:$|:| \())", RE2::Latin1);
    static const RE2 kTap(R"(^not ok[ \d-]+([^:#]*[^:# ]))", RE2::Latin1);
    static const RE2 kPassed(R"((?i)\b(?:ok|pass|passed)\W*$)", RE2::Latin1);
    for (const RE2* form : {&kNumbered, &kNamed, &kTap}) {
      if (RE2::PartialMatch(line, *form, &heading_) && RE2::PartialMatch(line, kPassed))
        heading_.clear();
    }
  }

  // A heading names one example. If the first has none, the names may follow the quotations.
  void NoteQuoted(size_t process) {
    if (by_output_.contains(process)) return;
    if (by_output_.empty()) has_headings_ = !heading_.empty();
    by_output_[process] = has_headings_ ? std::exchange(heading_, "") : "";
  }

  // It may be in quotes, with its line breaks escaped, and have more of a sentence after it.
  void NoteActual(const std::string& text) {
    static const RE2 kQuoted(R"(^b?(?:'(.*?)(?:\\n|')|"(.*?)(?:\\n|")|\[(.*?)\]|(.*?)[,;] ))",
                             RE2::Latin1);
    std::string parts[4];
    if (!NoteOutput(text) &&
        RE2::PartialMatch(text, kQuoted, &parts[0], &parts[1], &parts[2], &parts[3])) {
      NoteOutput(parts[0] + parts[1] + parts[2] + parts[3]);
    }
  }

  bool NoteOutput(const std::string& line) {
    const auto found = printers_.find(line);
    if (found == printers_.end()) return NoteTidiedOutput(text::Squeezed(line));
    std::set<size_t> fitting = found->second;
    if (fitting.size() > 1) {
      std::erase_if(fitting, [&](size_t index) {
        return !std::ranges::all_of(printed_[index], [&](const std::string& printed) {
          return absl::StrContains(report_, printed);
        });
      });
    }
    if (fitting.size() == 1) NoteQuoted(*fitting.begin());
    return true;
  }

  // A script may join lines, or change their spaces and punctuation, before it compares.
  bool NoteTidiedOutput(const std::string& letters) {
    constexpr size_t kFewestLetters = 6;
    std::set<size_t> equal;
    std::set<size_t> holding;
    for (const auto& [index, printed] : letters_) {
      if (printed == letters) equal.insert(index);
      if (absl::StrContains(printed, letters)) holding.insert(index);
    }
    const std::set<size_t>& fitting = equal.empty() ? holding : equal;
    if (letters.size() < kFewestLetters || fitting.size() != 1) return false;
    NoteQuoted(*fitting.begin());
    return true;
  }

  // A number on such a line is more often a count than an argument.
  void NoteArguments(const std::string& line) {
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t:,;'\"()[]"), absl::SkipEmpty())) {
      const auto found = takers_.find(std::string(word));
      if (found != takers_.end() && found->second.size() == 1 &&
          std::ranges::any_of(word, absl::ascii_isalpha)) {
        by_argument_.emplace(*found->second.begin(), found->first);
      }
    }
  }

  std::string report_;
  std::map<size_t, std::vector<std::string>> printed_;
  std::map<size_t, std::string> letters_;
  std::map<std::string, std::set<size_t>> printers_;  // By line.
  std::map<std::string, std::set<size_t>> takers_;    // By argument.
  std::string heading_;
  bool has_headings_ = false;
  std::map<size_t, std::string> by_output_;
  std::map<size_t, std::string> by_argument_;
};

}  // namespace

std::map<size_t, std::string> FindQuotedProcesses(const Launch& launch) {
  const auto started = std::ranges::count_if(
      launch.processes, [](const Process& one) { return one.has_trace && !one.parent; });
  return started > 1 ? ReportReader(launch).Read() : std::map<size_t, std::string>();
}

}  // namespace sensorium::convert
