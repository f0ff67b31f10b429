#include "query/commands/export/export.h"

namespace sensorium::query {

std::string ToText(const ExportAnswer& answer) {
  const ExportTally& tally = answer.tally;
  AnswerText page = picture::TextOfWrittenFile(answer.run, answer.file);
  page.Line(tally.slices, " slice(s) and ", tally.instants, " instant(s) on ", tally.threads,
            " thread(s); ", tally.tasks, " task(s)");
  picture::WriteCounts(
      "of the slices: ",
      {{tally.never_ended, "never ended"},
       {tally.untimed_ends, "have no timed end, and stop at their last timed event"}},
      page);
  picture::WriteCounts("left out: ",
                       {{tally.calls_not_stored, "call(s) counted, not stored"},
                        {tally.untimed_calls, "untimed call(s)"},
                        {tally.deep_calls, absl::StrCat("call(s) over ", kDeepestSlice,
                                                        " deep, too deep for Perfetto")},
                        {tally.other_events, "other event(s) with no time"},
                        {tally.untimed_tasks, "task(s) with no timed event"}},
                       page);
  if (tally.untimed_calls + tally.deep_calls > 0) {
    page.Line("the stored ones are in: ", Suggestion("view", {answer.run.reference}).Text());
  }
  page.Line("open it at https://ui.perfetto.dev");
  return std::move(page).Text();
}

}  // namespace sensorium::query
