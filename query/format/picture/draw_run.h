// What `export` and `view` share: writing a run to a file, and saying so.

#ifndef QUERY_FORMAT_PICTURE_DRAW_RUN_H_
#define QUERY_FORMAT_PICTURE_DRAW_RUN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "query/base/status.h"
#include "query/format/answer_text.h"
#include "query/format/picture/output_file.h"

namespace sensorium::query {

// `draw` fills in the answer's tally.
template <typename Answer, typename Draw>
absl::StatusOr<Answer> DrawRun(const trace::Store& store, const std::string& run,
                               const std::optional<std::string>& path, const Draw& draw) {
  const auto write = [&](Recording& recording) -> absl::StatusOr<Answer> {
    Answer answer;
    answer.run = recording.header();
    SENSORIUM_ASSIGN(
        answer.file,
        picture::WritePicture(path.value_or(answer.run.id + ".html"), store, recording,
                              [&](const picture::Sink& sink) { draw(recording, sink, answer); }));
    return answer;
  };
  return Ask(store, run, write);
}

inline AnswerText TextOfWrittenFile(const RunHeader& run, const picture::WrittenFile& file) {
  AnswerText page;
  WriteRunHeader(run, page);
  page.Line("wrote ", file.path, " (", file.bytes, " bytes)");
  return page;
}

inline void WriteCounts(const char* label,
                        const std::vector<std::pair<int64_t, std::string>>& counts,
                        AnswerText& page) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", what));
  }
  if (!parts.empty()) page.Line(label, absl::StrJoin(parts, "; "));
}

}  // namespace sensorium::query

#endif  // QUERY_FORMAT_PICTURE_DRAW_RUN_H_
