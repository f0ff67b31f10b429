#include <string>

#include "query/commands/failures.h"
#include "query/render/failure_words.h"
#include "query/render/page.h"
#include "query/render/rows.h"
#include "query/render/text.h"

namespace sensorium::render {
namespace {

void WriteEntry(const query::FailureEntry& entry, const query::Survey& survey, Page& page) {
  page.Line("  ", TestName(entry.test, entry.process),
            entry.test_frame ? "  " + *entry.test_frame : "",
            survey.invocation ? "  [in " + entry.run + "]" : "");
  if (entry.test.failure.kind == trace::Failure::Kind::kUnwound) {
    page.Line("    from ", entry.deepest_frame.value_or("?"), AtLine(entry.test.failure.line), ": ",
              entry.test.failure.text);
    return;
  }
  page.Line("    ", FailureSummary(entry.test.failure, entry.process));
  if (entry.raise) {
    std::string exception;
    AppendException(*survey.runs.front().language,
                    entry.raise->origin.payload.exception.value_or(trace::Exception()), exception);
    page.Line("    from ", entry.deepest_frame.value_or(entry.raise->qualname),
              AtLine(entry.raise->origin.line), ": ", exception);
  } else if (entry.deepest_frame && entry.deepest_frame != entry.test_frame) {
    page.Line("    in ", *entry.deepest_frame);
  }
  if (!entry.test.others.empty())
    page.Line("    and ", entry.test.others.size(), " more on record");
}

void WriteEmpty(const query::FailuresAnswer& answer, Page& page) {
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

std::string ToText(const query::FailuresAnswer& answer) {
  Page page;
  WriteSurveyHeader(answer.survey, page);
  if (answer.failed == 0) {
    WriteEmpty(answer, page);
    return std::move(page).Text();
  }
  page.Line("failed (", answer.failed, "):");
  for (const query::FailureEntry& entry : answer.page) WriteEntry(entry, answer.survey, page);
  page.Line("next: ", answer.explain_command);
  if (const int64_t more = answer.failed - std::ssize(answer.page); more > 0) {
    page.Line("... ", more, " more; continue with: ", answer.continuation);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::render
