#include "query/commands/doctor/suspects.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/format/rows.h"
#include "query/format/source/source_lines.h"
#include "query/model/failed_tests.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Cure;

constexpr size_t kLongestOperands = 160;

trace::OptionalInt LastFrameOf(trace::Reader& reader, const std::vector<int64_t>& code_ids,
                               const Window& window) {
  const int64_t first = reader.FirstFrameFrom(window.first_event_id);
  const int64_t last = reader.FirstFrameFrom(window.last_event_id + 1) - 1;
  trace::OptionalInt found;
  for (const int64_t code_id : code_ids) {
    FrameScan frame(
        reader,
        {.code_id = code_id, .first_id = first, .last_id = last, .newest_first = true, .most = 1});
    if (frame.Next()) found = std::max(found.value_or(0), frame.id());
  }
  return found;
}

// The row of the evaluation that was inverted. The rows are of whole conditions, so they are
// believed to be the same evaluations only if there are as many.
std::optional<trace::Event> RowOfCure(Recording& recording, const ShownSuspect& shown,
                                      const Cure& cure, const Window& window) {
  if (cure.change != Cure::kFlip || cure.nth == 0 ||
      recording.CountEvents(trace::EventKind::kLine) == 0) {
    return std::nullopt;
  }
  std::optional<trace::Event> found;
  int64_t count = 0;
  for (EventScan row(recording.reader(),
                     {.first_id = window.first_event_id,
                      .last_id = window.last_event_id,
                      .kinds = {trace::EventKind::kLine},
                      .code_ids = std::set(shown.code_ids.begin(), shown.code_ids.end())});
       row.Next() && count <= cure.evaluations;) {
    if (row.line() != shown.suspect.line) continue;
    trace::Event event = row.Read();
    if (event.payload.condition && ++count == cure.nth) found = std::move(event);
  }
  return count == cure.evaluations ? found : std::nullopt;
}

std::string WhichEvaluation(const Cure& cure, const char* noun) {
  if (cure.evaluations == 1) return "";
  if (cure.evaluations == 0)
    return cure.nth == 0 ? " (every time)" : absl::StrCat(" (", noun, " ", cure.nth, ")");
  return cure.nth == 0 ? absl::StrCat(" (all ", cure.evaluations, " ", noun, "s)")
                       : absl::StrCat(" (", noun, " ", cure.nth, " of ", cure.evaluations, ")");
}

std::string CureInWords(const Cure& cure, const std::string& source, const std::string& operands) {
  const std::string value = cure.value.value_or("");
  const std::string callee = cure.name ? "the call of " + *cure.name : "the call";
  const bool has_parts = absl::StrContains(source, "&&") || absl::StrContains(source, "||");
  const std::string part = absl::StrCat("the part at column ", cure.column);
  std::string was;
  std::string change;
  if (cure.change == Cure::kFlip) {
    was = absl::StrCat(has_parts ? part + " is " : "", value == "true" ? "false" : "true", " here",
                       WhichEvaluation(cure, "evaluation"), operands.empty() ? "" : ", with ",
                       operands, "; ");
    change = "it is " + value;
  } else if (cure.change == Cure::kForce) {
    change = absl::StrCat(has_parts ? part : "this condition", " is always ", value);
  } else if (cure.change == Cure::kSkip) {
    change = absl::StrCat(callee, " here is skipped", WhichEvaluation(cure, "call"));
  } else if (cure.change == Cure::kReturn) {
    change = absl::StrCat(callee, " here gives ", value, WhichEvaluation(cure, "call"));
  } else if (cure.change == Cure::kKeepFreed) {
    change = "the memory that is freed here is left intact";
  } else {
    change = cure.name ? *cure.name + ", declared here, starts as zero"
                       : "the memory that is allocated here starts as zero";
  }
  if (!cure.later_failure) return absl::StrCat(was, "the test passes if ", change);
  return absl::StrCat(was, "the failed check holds if ", change, ", but later ",
                      *cure.later_failure);
}

}  // namespace

std::vector<int64_t> CodeOfSuspect(Recording& recording, const trace::Suspect& suspect) {
  std::map<int64_t, std::vector<int64_t>> by_first_line;
  const std::string name = fs::path(suspect.file).filename();
  for (const auto& [id, code] : recording.reader().AllCode()) {
    if (code.first_line <= suspect.line && code.file.ends_with(name) &&
        recording.language().FamilyName(code.qualname) == suspect.function) {
      by_first_line[code.first_line].push_back(id);
    }
  }
  return by_first_line.empty() ? std::vector<int64_t>() : by_first_line.rbegin()->second;
}

std::vector<ShownSuspect> ShowSuspects(const trace::Store& store, Recording& recording,
                                       const Window& window,
                                       const std::vector<trace::Suspect>& suspects) {
  std::vector<ShownSuspect> all;
  std::vector<picture::WantedLine> wanted;
  for (const trace::Suspect& suspect : suspects) {
    const std::vector<int64_t>& code =
        all.emplace_back(ShownSuspect{suspect, CodeOfSuspect(recording, suspect)}).code_ids;
    wanted.push_back({suspect.file, suspect.line, code.empty() ? trace::OptionalInt() : code[0]});
  }
  const auto lines = picture::ReadSourceLines(store, recording, wanted);
  trace::Reader& reader = recording.reader();
  for (size_t index = 0; ShownSuspect & shown : all) {
    shown.source = lines[index++];
    trace::OptionalInt frame_id;
    if (const std::optional<Cure>& cure = shown.suspect.cure) {
      const std::optional<trace::Event> row =
          index <= kSuspectsInText ? RowOfCure(recording, shown, *cure, window) : std::nullopt;
      const std::string operands =
          row ? FormatBindings(recording.language(), row->payload.operands) : "";
      shown.experiment = CureInWords(
          *cure, shown.source.value_or(""),
          absl::StrCat(
              text::Clipped(operands, kLongestOperands),
              operands.empty() ? "" : absl::StrCat(" (e", row.value_or(trace::Event()).id, ")")));
      if (row) frame_id = row->frame_id;
      if (row) shown.cure_event = row->id;
    }
    if (!frame_id) frame_id = LastFrameOf(reader, shown.code_ids, window);
    if (const auto frame = reader.FindFrame(frame_id)) shown.call = LoadActivation(reader, *frame);
  }
  return all;
}

}  // namespace sensorium::query
