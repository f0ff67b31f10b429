#include "query/commands/grep/grep.h"
#include "query/format/answer_text.h"
#include "query/format/state_text.h"

namespace sensorium::query {
namespace {

void WriteWhatWasSearched(const GrepAnswer& answer, AnswerText& page) {
  const GrepRequest& request = answer.request;
  std::string line =
      absl::StrCat("scanned ", answer.scanned, " event(s) for '", request.pattern, "'");
  if (request.kind) absl::StrAppend(&line, " --kind ", *request.kind);
  if (request.task) absl::StrAppend(&line, " --task ", text::ShellWord(*request.task));
  if (request.after) absl::StrAppend(&line, " --after ", *request.after);
  if (request.function) {
    absl::StrAppend(&line, "; --fn ", text::ShellWord(*request.function), " removed ",
                    answer.removed_by_function, " of them");
  }
  page.Line(line);
}

}  // namespace

std::string ToText(const GrepAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  for (const GrepMatch& match : answer.rows)
    page.Line(EventRow(answer.run, match.event, match.qualname, match.other_thread,
                       answer.request.pattern));
  const int64_t shown = std::ssize(answer.rows);
  page.Line("matches: ", answer.matches,
            shown < answer.matches ? absl::StrCat(" (showing ", shown, ")") : "");
  if (answer.needs_focus) {
    page.Line("this trace has no LINE events, since those need --focus; ",
              FocusAdvice(answer.focus_command));
  } else if (answer.matches == 0) {
    WriteWhatWasSearched(answer, page);
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
  WriteLineGaps(answer.line_gaps, page);
  if (answer.continuation) {
    page.Line("... ", answer.matches - shown, " more; continue with: ", *answer.continuation);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
