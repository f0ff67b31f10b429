#include "query/model/program_output.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

constexpr size_t kDetailLines = 12;
constexpr size_t kReportFramesShown = 2;

enum class Tone : uint8_t { kPass, kNeutral, kLocated, kSuspicious, kFailure };

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool IsWordForPass(std::string_view word) {
  return IsOneOf(word, {"ok", "pass", "passed", "success", "succeeded"});
}

// Only whole words count, so that `test_fails_on_junk: OK` is no failure. Nor is `0 failed`.
Tone ToneOf(const std::string& line) {
  const std::vector<std::string> words = text::Words(absl::AsciiStrToLower(line));
  if (words.empty()) return Tone::kNeutral;
  if (words.size() > 1 && words[0] == "not" && words[1] == "ok") return Tone::kFailure;
  const auto is_zero = [&](size_t i) {
    return i < words.size() && (words[i] == "0" || words[i] == "no");
  };
  const bool counts_things = std::ranges::any_of(
      words, [](const std::string& word) { return absl::ascii_isdigit(word[0]); });
  // A bare CHECK macro prints only its place and its condition.
  Tone tone =
      LinesNamedIn(line.substr(0, line.find(' '))).empty() ? Tone::kNeutral : Tone::kLocated;
  for (size_t i = 0; i < words.size(); ++i) {
    if (IsOneOf(words[i],
                {"fail", "failed", "failure", "failures", "fatal", "mismatch", "assertion"})) {
      const bool ends_with_zero =
          i + 2 == words.size() && is_zero(i + 1) && i > 0 && words[i] != "assertion";
      if (!is_zero(i - 1) && !ends_with_zero) tone = Tone::kFailure;
    } else if (IsOneOf(words[i],
                       {"error", "expected", "wrong", "bad", "unexpected", "wanted", "want"})) {
      tone = std::max(tone, Tone::kSuspicious);
    }
  }
  const bool is_tally =
      tone == Tone::kFailure && counts_things && !absl::StartsWith(line, "[") && words[0] != "ok";
  const bool ends_in_pass =
      IsWordForPass(words.back()) && !(tone == Tone::kFailure && words[0].starts_with("fail"));
  return (IsWordForPass(words.front()) || ends_in_pass) && !is_tally ? Tone::kPass : tone;
}

bool HasLetters(const std::string& line) { return std::ranges::any_of(line, absl::ascii_isalnum); }

}  // namespace

std::vector<NamedLine> LinesNamedIn(const std::string& text) {
  std::vector<NamedLine> named;
  const std::vector<std::string> pieces =
      absl::StrSplit(text, absl::ByAnyChar(" \t\n:(),[]\"'"), absl::SkipEmpty());
  for (size_t i = 0; i + 1 < pieces.size(); ++i) {
    const std::filesystem::path path = pieces[i];
    const size_t number = pieces[i + 1] == "line" && i + 2 < pieces.size() ? i + 2 : i + 1;
    int64_t line = 0;
    if (IsOneOf(path.extension().native(), {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}) &&
        absl::SimpleAtoi(pieces[number], &line)) {
      named.push_back({path.filename(), line});
    }
  }
  return named;
}

bool SaysPassed(const std::string& line) { return ToneOf(line) == Tone::kPass; }

ProgramOutput::ProgramOutput(Recording& recording)
    : outline_(recording.outline()), root_(recording.meta().root.value_or("")) {
  std::map<std::string, size_t> unfinished;  // By stream.
  for (trace::Statement row = recording.reader().database().Prepare(
           "SELECT after_event_id, stream, data FROM output ORDER BY id");
       row.Step();) {
    const std::string stream(row.Text(1));
    for (std::string_view data = row.Text(2); !data.empty();) {
      const auto [line, is_new] = unfinished.emplace(stream, lines_.size());
      if (is_new) lines_.push_back({"", row.Int(0)});
      const size_t end = std::min(data.find('\n'), data.size());
      lines_[line->second].text += data.substr(0, end);
      if (end < data.size()) unfinished.erase(line);
      data.remove_prefix(std::min(end + 1, data.size()));
    }
  }
  for (OutputLine& line : lines_) {
    line.text = text::WithoutColours(line.text);
    absl::StripTrailingAsciiWhitespace(&line.text);
  }
  std::erase_if(lines_, [](const OutputLine& line) { return line.text.empty(); });
}

std::vector<size_t> ProgramOutput::FailureLines() const {
  std::vector<Tone> tones;
  tones.reserve(lines_.size());
  for (const OutputLine& line : lines_) tones.push_back(ToneOf(line.text));
  const Tone wanted =
      tones.empty() ? Tone::kFailure : std::max(std::ranges::max(tones), Tone::kLocated);
  std::vector<size_t> chosen;
  size_t details_left = 0;
  for (size_t i = 0; i < lines_.size(); ++i) {
    const bool is_detail =
        details_left > 0 && tones[i] != Tone::kPass &&
        (tones[i] == Tone::kSuspicious || absl::ascii_isspace(lines_[i].text[0]) ||
         !LinesNamedIn(lines_[i].text).empty());
    if (tones[i] == wanted || is_detail) chosen.push_back(i);
    details_left = tones[i] == wanted ? kDetailLines : is_detail ? details_left - 1 : 0;
  }
  return chosen;
}

size_t ProgramOutput::StartOfSanitizerReport() const {
  for (size_t i = lines_.size(); i-- > 0;) {
    const std::string& line = lines_[i].text;
    const bool is_heading =
        absl::StrContains(line, "ERROR: ") || absl::StartsWith(line, "WARNING: ");
    if ((is_heading && absl::StrContains(line, "Sanitizer")) ||
        absl::StrContains(line, ": runtime error: "))
      return i;
  }
  return lines_.size();
}

std::vector<std::string> ProgramOutput::SanitizerReport() const {
  std::vector<std::string> report;
  size_t frames = 0;
  bool reached_project = false;
  for (size_t i = StartOfSanitizerReport(); i < lines_.size(); ++i) {
    const std::string line(absl::StripAsciiWhitespace(lines_[i].text));
    if (line.starts_with("SUMMARY:") || line.starts_with("Shadow bytes")) break;
    frames = line.starts_with('#') ? frames + 1 : 0;
    if (frames == 0) reached_project = false;
    // An allocator's own frames come first. Without frame pointers the stack may end short of the
    // project, and then its last frame says most.
    const bool is_in_project = frames > 0 && !root_.empty() &&
                               absl::StrContains(line, root_ + "/") && !LinesNamedIn(line).empty();
    const bool is_last =
        i + 1 == lines_.size() ||
        !absl::StartsWith(absl::StripLeadingAsciiWhitespace(lines_[i + 1].text), "#");
    if (frames <= 1 || (!reached_project && (is_in_project || is_last)) ||
        (is_in_project && frames <= kReportFramesShown))
      report.push_back(line.substr(0, line.find(" (BuildId")));
    reached_project |= is_in_project;
  }
  return report;
}

// The framework's own report of the assertion marks the place better than a time does.
size_t ProgramOutput::EndBefore(const trace::Failure& assertion) const {
  const std::string file_name = std::filesystem::path(assertion.file.value_or("?")).filename();
  const trace::Segment* segment = outline_.SegmentAt(assertion.thread_id, assertion.after_event_id);
  const int64_t start = segment != nullptr ? segment->first_event_id.value_or(0) - 1 : 0;
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (lines_[i].after_event_id < start || !absl::StrContains(lines_[i].text, file_name)) continue;
    for (const NamedLine& named : LinesNamedIn(lines_[i].text)) {
      if (named.file_name == file_name && named.line == assertion.line) return i;
    }
  }
  return std::ranges::count_if(lines_, [&](const OutputLine& line) {
    return line.after_event_id <= assertion.after_event_id;
  });
}

std::vector<std::string> ProgramOutput::Before(const trace::Failure& failure, size_t most) const {
  using Kind = trace::Failure::Kind;
  const trace::Task* task = outline_.FindTask(failure.task_id);
  const bool went_on =
      failure.kind == Kind::kAssertion || (failure.kind == Kind::kVerdict && task != nullptr);
  size_t end = went_on ? EndBefore(failure) : lines_.size();
  if (failure.kind == Kind::kFatal && absl::StrContains(failure.text, "Sanitizer"))
    end = StartOfSanitizerReport();

  std::vector<std::string> tail;
  while (end > 0 && tail.size() < most) {
    const std::string& line = lines_[--end].text;
    if (task != nullptr) {
      const auto names_other_case = [&](const auto& other) {
        return other.second.name != task->name && text::HasWord(line, other.second.name);
      };
      const bool ends_banner = line.starts_with("[ RUN ") || line == "Run with -? for options";
      if (ends_banner || std::ranges::any_of(outline_.tasks(), names_other_case)) break;
      const bool is_heading = line.ends_with(task->name) || line.starts_with("[doctest]") ||
                              (text::Words(line).size() > 1 &&
                               line.find(' ') == std::string::npos && !LinesNamedIn(line).empty());
      if (is_heading) continue;
    }
    if (HasLetters(line)) tail.push_back(line);
  }
  std::ranges::reverse(tail);
  return tail;
}

}  // namespace sensorium::query
