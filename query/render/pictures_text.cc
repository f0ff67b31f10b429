#include "query/render/pictures_text.h"

#include <map>
#include <vector>

#include "query/render/page.h"
#include "query/text/list.h"

namespace sensorium::render {
namespace {

using State = picture::SourceFile::State;

constexpr size_t kFilesNamed = 5;

Page Begin(const query::RunHeader& run, const picture::WrittenFile& file) {
  Page page;
  WriteRunHeader(run, page);
  page.Line("wrote ", file.path, " (", file.bytes, " bytes)");
  return page;
}

void WriteCounts(const char* label, const std::vector<std::pair<int64_t, std::string>>& counts,
                 Page& page) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", what));
  }
  if (!parts.empty()) page.Line(label, absl::StrJoin(parts, "; "));
}

void WriteSources(const std::vector<picture::SourceFile>& files, Page& page) {
  std::map<State, std::vector<std::string>> paths;
  for (const picture::SourceFile& file : files) paths[file.state].push_back(file.path);
  for (const auto& [state, list] : paths) {
    if (state == State::kShown) {
      page.Line("source: the functions that ran, from ", list.size(), " file(s)");
    } else if (state != State::kNotWanted) {
      page.Line("no source, ", picture::SourceFile{"", state}.Problem(), ": ",
                text::ShortList(list, kFilesNamed));
    }
  }
  if (paths.contains(State::kMissing) || paths.contains(State::kEdited))
    page.Line("name a checkout of what was recorded with --source DIR");
}

}  // namespace

std::string ToText(const query::ExportAnswer& answer) {
  const picture::ExportTally& tally = answer.tally;
  Page page = Begin(answer.run, answer.file);
  page.Line(tally.slices, " slice(s) and ", tally.instants, " instant(s) on ", tally.threads,
            " thread(s); ", tally.tasks, " task(s)");
  WriteCounts("of the slices: ",
              {{tally.never_ended, "never ended"},
               {tally.untimed_ends, "have no timed end, and stop at their last timed event"}},
              page);
  WriteCounts("left out: ",
              {{tally.calls_not_stored, "call(s) counted, not stored"},
               {tally.untimed_calls, "untimed call(s)"},
               {tally.deep_calls, absl::StrCat("call(s) over ", picture::kDeepestSlice,
                                               " deep, too deep for Perfetto")},
               {tally.other_events, "other event(s) with no time"},
               {tally.untimed_tasks, "task(s) with no timed event"}},
              page);
  if (tally.untimed_calls + tally.deep_calls > 0) {
    page.Line("the stored ones are in: ", query::Suggestion("view", {answer.run.reference}).Text());
  }
  page.Line("open it at https://ui.perfetto.dev");
  return std::move(page).Text();
}

std::string ToText(const query::ViewAnswer& answer) {
  const picture::PageTally& tally = answer.tally;
  Page page = Begin(answer.run, answer.file);
  page.Line(tally.opens_at ? "opens at FAILED " + *tally.opens_at : "no failure to open at");
  page.Line("tree: ", tally.rows, " row(s)");
  WriteCounts("left out: ",
              {{tally.rows_left_out, absl::StrCat("stored row(s) beyond --limit ", answer.limit)},
               {tally.abridged_rows, "row(s)' whole values, for their size"}},
              page);
  WriteSources(tally.sources, page);
  return std::move(page).Text();
}

}  // namespace sensorium::render
