#include "query/format/state_text.h"

#include "query/base/list.h"
#include "query/format/answer_text.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

constexpr size_t kSkippedStatementsNamed = 5;

}  // namespace

std::string EventRow(const RunHeader& run, const trace::Event& event, const std::string& qualname,
                     const std::optional<std::string>& other_thread, const std::string& sought) {
  std::string row = AbridgedEventRow(run, event, qualname, sought);
  if (other_thread) absl::StrAppend(&row, "  [on thread ", *other_thread, "]");
  return row;
}

void WriteLineGaps(const LineGaps& gaps, AnswerText& page) {
  if (gaps.unstored_rows > 0) {
    page.Line("not stored: ", gaps.unstored_rows,
              " statement(s) that ran in this run have no LINE row",
              gaps.remedy ? "; store them with: " + *gaps.remedy : "");
  }
  if (!gaps.skipped.empty()) {
    const auto skipped = Mapped(gaps.skipped, [](const SkippedStatement& statement) {
      return absl::StrCat(statement.qualname, " L", statement.line, " (", statement.reason, ")");
    });
    page.Line("skipped by the recorder, with no rows inside: ",
              text::ShortList(skipped, kSkippedStatementsNamed));
  }
  if (gaps.window) page.Line("window: LINE rows were kept only inside ", *gaps.window);
  if (gaps.only_case) page.Line("LINE rows were kept only in the case ", *gaps.only_case);
}

}  // namespace sensorium::query
