#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "query/commands/exceptions/exceptions.h"
#include "query/format/answer_text.h"
#include "query/format/raises.h"
#include "query/model/language/value_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kEndingsListed = 10;
constexpr size_t kItemsListed = 3;

void WriteAside(const lang::Aside& aside, AnswerText& page) {
  if (aside.count == 0) return page.Line(aside.label, ": ", aside.meaning);
  page.Line(aside.label, ": ", aside.count,
            aside.meaning.empty() ? "" : " (" + aside.meaning + ")");
  const size_t listed = std::min(aside.items.size(), kItemsListed);
  for (const std::string& item : std::span(aside.items).first(listed)) page.Line("  ", item);
  if (aside.items.size() > listed)
    page.Line("  and ", aside.items.size() - listed, " others, which `info` lists");
}

void WriteEmpty(const ExceptionsAnswer& answer, AnswerText& page) {
  if (!answer.uncaught.empty() || std::ranges::any_of(answer.asides, &lang::Aside::is_uncaught)) {
    page.Line("no RAISE row says where it came from");
  } else if (std::ranges::any_of(answer.asides, &lang::Aside::is_of_raises)) {
    page.Line("raised (0): nothing else was raised");
  } else {
    page.Line("no exceptions recorded");
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
}

void WriteEndings(const ExceptionsAnswer& answer, AnswerText& page) {
  const size_t listed = std::min(answer.uncaught.size(), kEndingsListed);
  for (const Uncaught& ending : std::span(answer.uncaught).first(listed)) {
    std::string exception;
    AppendException(*answer.asked.runs.front().language, ending.exception, exception);
    page.Line("uncaught: ", exception, answer.asked.invocation ? "  [in " + ending.run + "]" : "");
  }
  if (answer.uncaught.size() > listed) {
    page.Line("uncaught: in ", answer.uncaught.size() - listed, " more processes");
  }
}

void WriteTally(const ExceptionsAnswer& answer, AnswerText& page) {
  std::vector<std::string> counts;
  for (const auto& [disposition, name] : kEnumTable<lang::Disposition>) {
    if (answer.tally[disposition] != 0)
      counts.push_back(absl::StrCat(std::string(name), " ", answer.tally[disposition]));
  }
  page.Line("dispositions: ", counts.empty() ? "(none)" : absl::StrJoin(counts, ", "));
  counts.clear();
  for (const auto& [reason, count] : answer.ambiguous_by_reason)
    counts.push_back(absl::StrCat(reason, " ", count));
  if (!counts.empty()) page.Line("ambiguous by reason: ", absl::StrJoin(counts, ", "));
}

}  // namespace

std::string ToText(const ExceptionsAnswer& answer) {
  AnswerText page;
  WriteAskedRunsHeader(answer.asked, page);
  if (answer.asked.refusal) return std::move(page).Text();
  for (const lang::Aside& aside : answer.asides) WriteAside(aside, page);
  WriteEndings(answer, page);
  if (answer.raised + answer.skipped == 0) {
    WriteEmpty(answer, page);
    return std::move(page).Text();
  }
  page.Line("raised (", answer.raised,
            "):", answer.skipped > 0 ? absl::StrCat(" --after skipped ", answer.skipped) : "");
  for (const RaiseGroup& shape : answer.page) {
    WriteRaiseGroup(*answer.asked.runs.front().language, shape, answer.asked.invocation.has_value(),
                    page);
  }
  WriteTally(answer, page);
  if (answer.rows_not_stored > 0) {
    page.Line("not judged: ", answer.rows_not_stored,
              " further raises and catches were not stored");
  }
  if (answer.shapes_omitted > 0) {
    page.Line("... ", answer.shapes_omitted, " more; continue with: ", answer.continuation);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
