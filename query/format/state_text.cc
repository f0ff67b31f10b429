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

AbsenceWords WordsFor(Absence absence) {
  switch (absence) {
    case Absence::kNotInScope:
      return {"not in scope at this site", nullptr};
    case Absence::kOnlyAtReturn:
      return {"has a value only at a RETURN", "nothing is lost: each RETURN is a site too"};
    case Absence::kNoResult:
      return {"the function returns no value", "ask about what it changed, such as `*out`"};
    case Absence::kNoSuchField:
      return {"there is no such field", "`frame` shows the fields that there are"};
    case Absence::kBeyondCapture:
      return {"lies beyond what was captured",
              "recording again cannot help; watch it where it is an argument or a local"};
    case Absence::kUninitialised:
      return {"uninitialised", "nothing is lost: it had no value yet"};
    case Absence::kWithheld:
      return {"redacted by name", nullptr};
    case Absence::kObject:
      return {"an object with no comparable value",
              "recording again cannot help; compare a scalar that is taken from it"};
    case Absence::kContainer:
      return {"a container used bare", "compare its len(), or test a literal with `in`"};
    case Absence::kTruncated:
      return {"truncated", "recording again cannot help, since text is always cut there"};
    case Absence::kNoLength:
      return {"has no length", "compare the value itself"};
    case Absence::kSampleUndecided:
      return {"its sample cannot decide membership",
              "recording again cannot help; its len() is known"};
    case Absence::kSignUnknown:
      return {"a byte above 127, of a type whose sign was not recorded", "mask it with `& 0xff`"};
    case Absence::kSeveralEnumerators:
      return {"names enumerators of several types", "put the type before it"};
    case Absence::kPointer:
      return {"a pointer that cannot be compared or moved so",
              "write `*p` for what it points at, or compare it with a pointer of its own type"};
    case Absence::kOnlyOnEntry:
      return {"the function may change it, and only its value on entry was read",
              "its value at the RETURN needs a focus; see below"};
    case Absence::kGuessed:
      return {"its length, its union's member or its being an output was guessed from names",
              "if it is a field, describe its type in sensorium.toml"};
    default:
      return {"was not read", "`frame` shows what was"};
  }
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
