#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/base/escape.h"
#include "query/commands/calls/calls.h"
#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kLongestName = 120;
constexpr size_t kRoomForValues = 320;

// Three digits, since two runs agree on fewer.
std::string TimeText(int64_t ns) {
  auto amount = static_cast<double>(ns);
  for (const char* unit : {"ns", "us", "ms"}) {
    if (amount < 999.5) return absl::StrFormat("%.3g%s", amount, unit);
    amount /= 1000;
  }
  return absl::StrFormat("%.2fs", amount);
}

std::string Column(const std::string& text) { return absl::StrFormat("%12s  ", text); }

std::string NameOf(const FunctionTotals& row) {
  return absl::StrCat(text::Clipped(row.function, kLongestName), "  (", row.file, ":", row.line,
                      ")");
}

std::string StoredPart(int64_t calls, int64_t stored) {
  return stored < calls ? absl::StrCat("  [", stored, " stored]") : "";
}

std::string TotalTime(const CallTime& time, int64_t calls) {
  return (time.timed_calls < calls ? ">=" : "") + TimeText(time.total_ns);
}

template <typename Row>
void WriteRows(const char* heading, const TopRows<Row>& top, const auto& describe,
               AnswerText& page) {
  page.Line(heading, " (", top.total, "):");
  for (const Row& row : top.rows) page.Line(Column(absl::StrCat(row.calls)), describe(row));
  if (const int64_t more = top.total - std::ssize(top.rows); more > 0)
    page.Line(Column("..."), more, " more");
}

void WriteFunctions(const char* heading, const CallsAnswer& answer, AnswerText& page) {
  WriteRows(
      heading, answer.by_calls,
      [](const FunctionTotals& row) { return NameOf(row) + StoredPart(row.calls, row.stored); },
      page);
}

void WriteTimes(const CallsAnswer& answer, AnswerText& page) {
  if (answer.by_time.empty()) return page.Line("by time: no call was timed");
  page.Line("by time, with the recorder's own cost; only stored calls are timed:");
  page.Line(Column("own"), Column("with callees"));
  bool has_counted = false;
  for (const FunctionTotals& row : answer.by_time) {
    const CallTime& time = row.time;
    has_counted |= time.counted_ns > 0;
    page.Line(Column(TimeText(time.own_ns + time.counted_ns) + (time.counted_ns > 0 ? "*" : " ")),
              Column(TotalTime(time, row.calls)), NameOf(row));
  }
  if (has_counted) page.Line("  * includes calls under it that were counted, not timed");
}

std::string ValuesText(const SeenValues& seen, bool with_events) {
  std::vector<std::string> shown;
  size_t length = 0;
  // Of very many values, a few say as much as a line of them.
  const size_t room =
      seen.distinct > std::ssize(seen.commonest) ? kRoomForValues / 4 : kRoomForValues;
  for (const SeenValue& value : seen.commonest) {
    if (!shown.empty() && length + value.display.size() > room) break;
    shown.push_back(absl::StrCat(value.display, " [", value.times, "×",
                                 with_events ? absl::StrCat(" e", value.event_id) : "", "]"));
    length += shown.back().size();
  }
  std::string text = absl::StrJoin(shown, ", ");
  if (std::ssize(shown) < seen.distinct) {
    absl::StrAppend(
        &text, ", ... (", seen.has_more_distinct ? "over " : "", seen.distinct, " distinct",
        seen.lowest ? absl::StrCat(", from ", *seen.lowest, " to ", seen.highest.value_or("")) : "",
        ")");
  }
  if (seen.not_captured > 0)
    absl::StrAppend(&text, text.empty() ? "" : "; ", "not captured in ", seen.not_captured);
  return text;
}

void WriteUse(const CallsAnswer& answer, AnswerText& page) {
  if (answer.by_calls.total > 1) WriteFunctions("by function", answer, page);
  WriteRows(
      "by case", answer.by_case,
      [](const CaseCalls& row) {
        const std::string outside = absl::StrCat(
            "(outside any case", row.ctest_test ? " of the test " + *row.ctest_test : "", ")");
        return absl::StrCat(row.task.value_or(outside), row.failed ? "  FAILED" : "",
                            StoredPart(row.calls, row.stored));
      },
      page);
  WriteRows(
      answer.callers_are_doubtful ? "by caller, which may be wrong" : "by caller", answer.by_caller,
      [](const CallerCalls& row) {
        if (!row.function) return std::string("(no traced caller)");
        return absl::StrCat(text::Clipped(*row.function, kLongestName), "  (", row.file, ")");
      },
      page);
  if (answer.callers_unknown > 0)
    page.Line(Column(absl::StrCat(answer.callers_unknown)),
              "(caller not stored; it may be one of those)");

  if (answer.stored == 0) return page.Line("values and time: none, since no call was stored");
  if (!answer.values.empty()) {
    page.Line(answer.stored < answer.calls
                  ? absl::StrCat("values of the ", answer.stored,
                                 " stored call(s) only; the other ", answer.calls - answer.stored,
                                 " may have had others:")
                  : "values:");
  }
  for (const SeenValues& seen : answer.values)
    page.Line("  ", seen.name, ": ", ValuesText(seen, !answer.asked.invocation));
  const CallTime& time = answer.time;
  if (time.timed_calls == 0) return page.Line("time: no call was timed at both ends");
  page.Line("time",
            time.timed_calls < answer.calls
                ? absl::StrCat(", with only ", time.timed_calls, " call(s) timed")
                : "",
            ": ",
            answer.by_calls.total > 1 ? "" : TotalTime(time, answer.calls) + " with callees, ",
            TimeText(time.own_ns), " its own, ", TimeText(time.longest_ns),
            " the longest call; the recorder's cost is included");
}

}  // namespace

std::string ToText(const CallsAnswer& answer) {
  AnswerText page;
  WriteAskedRunsHeader(answer.asked, page);
  const std::string in_task = answer.task ? " in " + *answer.task : "";
  const std::string doubt = absl::StrJoin(answer.uncounted, "; ");
  if (answer.calls == 0) {
    page.Line("no call", answer.function ? " of '" + *answer.function + "'" : "", " was counted",
              in_task, doubt.empty() ? "" : ", but counts are NOT EXACT: ", doubt);
    if (!answer.similar.empty())
      page.Line("functions of this run include: ", absl::StrJoin(answer.similar, ", "));
    return std::move(page).Text();
  }
  page.Line(answer.function && answer.by_calls.total == 1
                ? NameOf(answer.by_calls.rows.front())
                : absl::StrCat(answer.by_calls.total, " function(s)"),
            in_task, ": ", doubt.empty() ? "exactly " : "at least ", answer.calls, " call(s), ",
            answer.stored < answer.calls ? absl::StrCat(answer.stored, " of them") : "all",
            " stored");
  if (!doubt.empty()) page.Line("counts are NOT EXACT: ", doubt);
  if (answer.function) {
    WriteUse(answer, page);
  } else {
    WriteFunctions("by calls", answer, page);
    WriteTimes(answer, page);
  }
  if (answer.rerecord_command) page.Line("store more with: ", *answer.rerecord_command);
  if (!answer.continuation.empty()) page.Line("see every row with: ", answer.continuation);
  return std::move(page).Text();
}

}  // namespace sensorium::query
