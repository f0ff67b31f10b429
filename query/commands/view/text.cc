#include <map>

#include "query/base/list.h"
#include "query/commands/view/view.h"

namespace sensorium::query {
namespace {

using State = picture::SourceState;

constexpr size_t kFilesNamed = 5;

void WriteSources(const std::vector<picture::SourceFile>& files, AnswerText& page) {
  std::map<State, std::vector<std::string>> paths;
  for (const picture::SourceFile& file : files) paths[file.state].push_back(file.path);
  for (const auto& [state, list] : paths) {
    if (state == State::kShown) {
      page.Line("source: the functions that ran, from ", list.size(), " file(s)");
    } else if (state != State::kNotWanted) {
      page.Line("no source, ", ProblemOf(state), ": ", text::ShortList(list, kFilesNamed));
    }
  }
  if (paths.contains(State::kMissing) || paths.contains(State::kEdited))
    page.Line("name a checkout of what was recorded with --source DIR");
}

}  // namespace

std::string ToText(const ViewAnswer& answer) {
  const PageTally& tally = answer.tally;
  AnswerText page = picture::TextOfWrittenFile(answer.run, answer.file);
  page.Line(tally.opens_at ? "opens at FAILED " + *tally.opens_at : "no failure to open at");
  page.Line("tree: ", tally.rows, " row(s)");
  picture::WriteCounts(
      "left out: ",
      {{tally.rows_left_out, absl::StrCat("stored row(s) beyond --limit ", answer.limit)},
       {tally.abridged_rows, "row(s)' whole values, for their size"}},
      page);
  WriteSources(tally.sources, page);
  return std::move(page).Text();
}

}  // namespace sensorium::query
