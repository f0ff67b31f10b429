#include "query/format/picture/call_words.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "query/format/answer_text.h"

namespace sensorium::picture {

std::string WordsOfEvent(const lang::Language& language, trace::Event event) {
  event.payload.condition_text.reset();
  std::string row;
  query::FormatEventRow(language, event, "", query::Detail::kBrief, row);
  const size_t kind_end = row.find(' ', row.find(' ') + 1);
  return std::string(absl::StripLeadingAsciiWhitespace(row.substr(kind_end)));
}

std::vector<std::string> Caveats(query::Recording& recording) {
  query::AnswerText page;
  query::WriteRunHeader(recording.header(), page);
  if (recording.header().parentage_assumed) page.Line(query::kAssumedParentage);
  query::WriteLosses(recording.meta(), page);
  std::vector<std::string> lines = absl::StrSplit(std::move(page).Text(), '\n', absl::SkipEmpty());
  lines.erase(lines.begin());  // It only names the run.
  return lines;
}

}  // namespace sensorium::picture
