#include "query/model/program_output.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

constexpr size_t kReportFramesShown = 2;

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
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

ProgramOutput::ProgramOutput(Recording& recording)
    : outline_(recording.outline()), root_(recording.meta().root.value_or("")) {
  std::map<std::string, size_t> unfinished;  // By stream.
  for (trace::Statement row = recording.reader().database().Prepare(
           "SELECT after_event_id, stream, data FROM output ORDER BY after_event_id, id");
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

std::vector<std::string> ProgramOutput::Before(const trace::Failure& failure, size_t most) const {
  using Kind = trace::Failure::Kind;
  const trace::Task* task = outline_.FindTask(failure.task_id);
  const int64_t start = task != nullptr ? EventsOf(outline_, *task).first : 0;
  const bool went_on =
      failure.kind == Kind::kAssertion || (failure.kind == Kind::kVerdict && task != nullptr);
  // With no frame open the case had returned, and what was printed then is its runner's.
  const int64_t last = failure.after_event_id - (failure.frame_id ? 0 : 1);
  const bool has_report =
      failure.kind == Kind::kFatal && absl::StrContains(failure.text, "Sanitizer");
  const std::string file_name = std::filesystem::path(failure.file.value_or("?")).filename();

  std::vector<std::string> tail;
  for (const OutputLine& line :
       std::span(lines_).first(has_report ? StartOfSanitizerReport() : lines_.size())) {
    if (went_on && line.after_event_id > last) break;
    // A framework's report starts with a rule, or with the place of the failure.
    const auto is_its_place = [&](const NamedLine& named) {
      return went_on && named.file_name == file_name && named.line == failure.line;
    };
    const bool is_at_failure = line.after_event_id >= failure.after_event_id - (went_on ? 0 : 1);
    if (task != nullptr && is_at_failure &&
        (!HasLetters(line.text) || std::ranges::any_of(LinesNamedIn(line.text), is_its_place))) {
      break;
    }
    const bool is_complaint =
        is_at_failure && absl::StrContains(failure.text, absl::StripAsciiWhitespace(line.text));
    if (line.after_event_id >= start && HasLetters(line.text) && !is_complaint)
      tail.push_back(line.text);
  }
  tail.erase(tail.begin(), tail.end() - static_cast<ptrdiff_t>(std::min(most, tail.size())));
  return tail;
}

std::pair<int64_t, int64_t> EventsOf(const trace::Outline& outline, const trace::Task& task) {
  std::pair<int64_t, int64_t> events = {INT64_MAX, 0};
  for (const trace::Segment& segment : outline.segments()) {
    if (segment.task_id != task.id) continue;
    events.first = std::min(events.first, segment.first_event_id.value_or(INT64_MAX));
    events.second = std::max(events.second, segment.last_event_id.value_or(0));
  }
  return events;
}

std::map<std::string, std::string> OutputOfCase(Recording& recording, const std::string& name) {
  std::map<std::string, std::string> output;
  trace::Statement rows = recording.reader().database().Prepare(
      "SELECT stream, data FROM output WHERE after_event_id >= ? AND after_event_id < ?"
      " ORDER BY after_event_id, id");
  for (const auto& [id, task] : recording.outline().tasks()) {
    if (task.name != name) continue;
    const auto [first, last] = EventsOf(recording.outline(), task);
    for (rows.With(first, task.verdict ? last : INT64_MAX); rows.Step();)
      output[std::string(rows.Text(0))].append(rows.Text(1));
  }
  return output;
}

}  // namespace sensorium::query
