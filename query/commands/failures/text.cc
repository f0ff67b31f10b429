#include <string>

#include "query/commands/failures/failures.h"
#include "query/format/answer_text.h"
#include "query/format/failure_words.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

void WriteEntry(const FailureEntry& entry, const AskedRuns& asked, AnswerText& page) {
  page.Line("  ", TestName(entry.test, entry.process),
            entry.test_frame ? "  " + *entry.test_frame : "",
            asked.invocation ? "  [in " + entry.run + "]" : "");
  if (entry.test.failure.kind == trace::Failure::Kind::kUnwound) {
    page.Line("    from ", entry.deepest_frame.value_or("?"), AtLine(entry.test.failure.line), ": ",
              entry.test.failure.text);
    return;
  }
  page.Line("    ", FailureInOneLine(entry.test.failure, entry.process));
  if (entry.raise) {
    std::string exception;
    AppendException(*asked.runs.front().language,
                    entry.raise->origin.payload.exception.value_or(trace::Exception()), exception);
    page.Line("    from ", entry.deepest_frame.value_or(entry.raise->qualname),
              AtLine(entry.raise->origin.line), ": ", exception);
  } else if (entry.deepest_frame && entry.deepest_frame != entry.test_frame) {
    page.Line("    in ", *entry.deepest_frame);
  }
  if (!entry.test.others.empty())
    page.Line("    and ", entry.test.others.size(), " more on record");
}

void WriteEmpty(const FailuresAnswer& answer, AnswerText& page) {
  if (answer.doubt) {
    page.Line("no failure is on record, but the verdict is unknown: ", *answer.doubt);
  } else if (answer.test_cases > 0) {
    page.Line("no failures among ", answer.test_cases, " test case(s)");
  } else if (answer.ctest_processes > 0) {
    page.Line("no failures among ", answer.ctest_processes, " process(es) that ctest ran");
  } else {
    page.Line("no tests were recorded",
              answer.failed_process_command ? "" : ", and no process failed");
  }
  if (answer.failed_process_command) {
    page.Line("the process did not end well; see: ", *answer.failed_process_command);
  }
}

}  // namespace

std::string ToText(const FailuresAnswer& answer) {
  AnswerText page;
  WriteAskedRunsHeader(answer.asked, page);
  if (answer.failed == 0) {
    WriteEmpty(answer, page);
    return std::move(page).Text();
  }
  page.Line("failed (", answer.failed, "):");
  for (const FailureEntry& entry : answer.page) WriteEntry(entry, answer.asked, page);
  page.Line("next: ", answer.explain_command);
  if (const int64_t more = answer.failed - std::ssize(answer.page); more > 0) {
    page.Line("... ", more, " more; continue with: ", answer.continuation);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
