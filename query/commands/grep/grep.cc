// `sensorium grep`: the events whose rows hold a text.

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/commands/grep/row_filter.h"
#include "query/format/json_parts.h"
#include "query/format/rows.h"
#include "query/format/state_text.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {

struct GrepAnswer;

struct GrepRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<GrepAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string pattern;
  std::optional<std::string> kind;
  std::optional<std::string> function;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

struct GrepMatch {
  trace::Event event;
  std::string qualname;
  std::optional<std::string> other_thread;  // Under --task, if it is not the task's own.
};

struct GrepAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  GrepRequest request;
  std::vector<GrepMatch> rows;
  int64_t matches = 0;
  int64_t scanned = 0;
  int64_t removed_by_function = 0;
  std::optional<std::string> continuation;
  std::optional<Shortfall> shortfall;
  LineGaps line_gaps;

  // LINE rows were asked of a trace that has none.
  bool needs_focus = false;
  std::optional<std::string> focus_command;
};

namespace {

// So many rows take no time to decode, which shows any damage in them. Later ones may be ruled out.
constexpr int64_t kRowsAlwaysDecoded = 20'000;

// Even if it cannot match: damage is reported, and an empty answer counts the rows that lack
// values.
bool NeedsReading(std::string_view json, int64_t matches) {
  if (json.empty()) return false;
  if (json.front() != '{' || json.back() != '}') return true;
  return matches == 0 && trace::MayBeUntimed(json);
}

// Fills in the rows and the tallies. Returns how many rows in scope were stored without values.
int64_t Search(Recording& recording, const Scope& scope, int64_t after, GrepAnswer& answer) {
  const GrepRequest& request = answer.request;
  trace::Reader& reader = recording.reader();
  EventFilter events = {
      .first_id = std::max(std::min(after, INT64_MAX - 1) + 1, scope.first_event_id()),
      .last_id = scope.last_event_id()};
  if (const auto kind = ParseEnum<trace::EventKind>(request.kind.value_or("")))
    events.kinds = {*kind};

  int64_t partial_rows = 0;
  std::string row;
  const RowFilter filter(recording.language(), request.pattern);
  for (EventScan rows(reader, events); rows.Next();) {
    const trace::OptionalInt code_id = rows.code_id();
    if (!code_id || !scope.HasEvent(rows.thread_id(), rows.id())) continue;
    ++answer.scanned;
    if (!scope.HasCode(*code_id)) {
      ++answer.removed_by_function;
      continue;
    }
    const std::string& qualname = reader.CodeOf(*code_id).qualname;
    if (answer.matches >= request.limit && text::IsPlainAscii(qualname) &&
        absl::StrContains(qualname, request.pattern)) {
      ++answer.matches;
      continue;
    }
    const std::string_view json = rows.Json();
    if (answer.scanned > kRowsAlwaysDecoded && !NeedsReading(json, answer.matches) &&
        !filter.MayMatch(rows.id(), rows.line().value_or(0), qualname, json)) {
      continue;
    }
    trace::Event event = rows.Read();
    if (trace::LacksValues(event.payload)) ++partial_rows;
    const auto holds_it = [&](Detail detail) {
      FormatEventRow(recording.language(), event, qualname, detail, row);
      return row.find(request.pattern) != std::string::npos;
    };
    if (!(holds_it(Detail::kBrief) || (reader.HasDeepCaptures() && holds_it(Detail::kFull))) ||
        ++answer.matches > request.limit)
      continue;
    auto other_thread = scope.OtherThread(event);
    answer.rows.push_back({std::move(event), qualname, std::move(other_thread)});
  }
  return partial_rows;
}

// Numbers and truth values bring few letters into a row, so the pattern's others must be there.
bool CouldMatch(Recording& recording, const std::string& pattern, const UnseenContents& unseen,
                const trace::Event& event) {
  if (unseen.anything || unseen.text || unseen.symbols) return true;
  std::string row;
  FormatEventRow(recording.language(), event, QualnameOf(recording.reader(), event), Detail::kFull,
                 row);
  absl::StrAppend(&row, unseen.numbers ? " nan inf e" : "", unseen.truths ? " true false" : "");
  std::string letters = pattern;
  std::ranges::replace_if(letters, std::not_fn(absl::ascii_isalpha), ' ');
  const std::vector<std::string> words = absl::StrSplit(letters, ' ', absl::SkipEmpty());
  return std::ranges::all_of(words,
                             [&](const std::string& word) { return absl::StrContains(row, word); });
}

absl::StatusOr<GrepAnswer> Grep(Recording& recording, const GrepRequest& request, int64_t after) {
  SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request.task, request.function));
  GrepAnswer answer;
  answer.run = scope.Header();
  answer.request = request;

  if (request.kind == "LINE" && recording.CountEvents(trace::EventKind::kLine) == 0) {
    answer.status = ExitStatus::kUndecided;
    answer.needs_focus = true;
    if (const auto& code_ids = scope.code_ids(); code_ids && !code_ids->empty()) {
      answer.focus_command = recording.language().RerecordCommand(
          recording.meta(),
          {.task = scope.task_name(),
           .focus = {recording.language().FocusSpec(
               recording.meta(), recording.reader().CodeOf(*code_ids->begin()))}});
    }
    return answer;
  }

  const int64_t partial_rows = Search(recording, scope, after, answer);
  if (answer.matches == 0) {
    answer.shortfall =
        scope.FindShortfall(partial_rows, request.kind == "RAISE" || request.kind == "HANDLED");
    if (request.kind.value_or("LINE") == "LINE")
      answer.line_gaps = Statements(recording).GapsOf(scope.CalledCode(), scope.task_name());
    const auto could_match = [&](const UnseenContents& unseen, const trace::Event& event) {
      return CouldMatch(recording, request.pattern, unseen, event);
    };
    if (!answer.shortfall)
      answer.shortfall =
          FindUnseenValue(recording, scope, {after, request.kind, true}, could_match);
    answer.status = StatusOfEmptyAnswer(answer.shortfall || answer.line_gaps.Any());
  } else if (answer.matches > request.limit) {
    answer.continuation = Suggestion("grep", {answer.run.reference, request.pattern})
                              .Flag("--kind", request.kind)
                              .Flag("--fn", request.function)
                              .Flag("--task", request.task)
                              .Flag("--limit", request.limit, GrepRequest::kDefaultLimit)
                              .Flag("--after", absl::StrCat("e", answer.rows.back().event.id))
                              .Text();
  }
  return answer;
}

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

Signature GrepRequest::Describe() {
  return {"grep",
          "Find the events whose rows contain a text",
          {RunParameter(run),
           {"pattern", &pattern, "Plain text, case-sensitive; empty matches every row", "TEXT"},
           {.name = "--kind",
            .target = &kind,
            .help = "Only events of this kind",
            .placeholder = "KIND",
            .choices = {"CALL", "RETURN", "RAISE", "HANDLED", "LINE"}},
           FunctionParameter(function),
           TaskParameter(task),
           {"--after", &after, "Only events after this one", "eN"},
           {"--limit", &limit, "Show at most this many rows"}},
          {"sensorium grep last 'qty=0' --kind CALL", "sensorium grep last '-> false' --fn parse"}};
}

absl::StatusOr<GrepAnswer> GrepRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  return Ask(store, run,
             [&](Recording& recording) { return Grep(recording, *this, after_id.value_or(0)); });
}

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

static void Describe(const GrepMatch& match, JsonObject& out) {
  out.Type("Match", "An event whose row holds the text");
  Describe(NamedEvent{match.event, match.qualname}, out);
  out.Field("other_thread", match.other_thread, kOtherThread);
}

void Describe(const GrepAnswer& answer, JsonObject& out) {
  out.Type("GrepAnswer", "The events whose rows hold a text");
  out.Field("run", answer.run);
  out.Field("events", answer.rows);
  out.Field("matches", answer.matches, "In the whole scope");
  out.Field("scanned", answer.scanned);
  out.Field("removed_by_fn", answer.removed_by_function);
  out.Field("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
  out.Field("line_gaps", answer.line_gaps);
  out.Field("needs_focus", answer.needs_focus, "LINE rows were asked of a trace that has none");
  out.Field("focus_command", answer.focus_command);
}

template std::unique_ptr<Command> MakeCommand<GrepRequest>();

}  // namespace sensorium::query
