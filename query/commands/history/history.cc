#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/command/advice.h"
#include "query/command/typed_command.h"
#include "query/commands/flow/flow.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/format/state_text.h"
#include "query/model/language/dialect.h"
#include "query/model/language/value_text.h"
#include "query/model/origin/field_history.h"
#include "query/model/origin/field_readings.h"
#include "query/model/origin/value_path.h"
#include "query/model/sites.h"
#include "re2/re2.h"

namespace sensorium::query {

struct HistoryAnswer;

struct HistoryRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<HistoryAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string field;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

struct HistoryAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  std::optional<std::string> refusal;
  std::string not_found;
  std::string field;  // Such as `Cart#3.total`.
  std::vector<FieldChange> changes;
  std::vector<std::string> doubts;  // Why a change could have been missed.
  LineGaps gaps;
  std::optional<Shortfall> shortfall;
  std::optional<std::string> refocus;
  std::optional<std::string> continuation;
};

namespace {

constexpr size_t kNamesInHistory = 20;

absl::Status MalformedField(const std::string& text) {
  return absl::InvalidArgumentError(absl::StrCat(
      "'", text, "' is not a field of an object; write it as Cart#3.total or e12:this.total"));
}

// Where the object may end and the field begin, the last place first.
std::vector<size_t> FieldStarts(const std::string& text) {
  const std::vector<size_t> colons = LoneColons(text);
  const size_t name = colons.empty() ? text.rfind('#') : colons.back();
  std::vector<size_t> starts;
  for (size_t at = text.size(); name != std::string::npos && at-- > name + 2;) {
    if (text[at] == '.' || text.compare(at, 2, "->") == 0) starts.push_back(at);
  }
  return starts;
}

absl::StatusOr<ObjectOrigin> FindNamedObject(Recording& recording, const Scope& scope,
                                             const std::string& text) {
  static const RE2 kPrinted(R"((.*)#(\d+))");
  std::string type;
  int64_t oid = 0;
  if (!RE2::FullMatch(text, kPrinted, &type, &oid)) return FindObject(recording, scope, text);
  ObjectOrigin origin;
  origin.object = FindObjectWithId(recording, oid);
  // An answer may shorten a class's template arguments.
  const auto stem = [](const std::string& name) { return name.substr(0, name.find('<')); };
  if (origin.object && stem(origin.object->type).ends_with(stem(type))) return origin;
  return absl::InvalidArgumentError(
      absl::StrCat("this run has no object ", text,
                   origin.object ? absl::StrCat("; #", oid, " is a ", origin.object->type) : ""));
}

// Leaves `answer.not_found` if the trace may only lack the object.
absl::StatusOr<FieldQuestion> FindField(Recording& recording, const Scope& scope,
                                        const std::string& text, HistoryAnswer& answer) {
  absl::Status failure = MalformedField(text);
  for (const size_t start : FieldStarts(text)) {
    const std::optional<Place> field = Place::Parse("object" + text.substr(start));
    if (!field) return MalformedField(text);
    const absl::StatusOr<ObjectOrigin> origin =
        FindNamedObject(recording, scope, text.substr(0, start));
    failure = origin.ok() ? absl::InvalidArgumentError(origin->not_found) : origin.status();
    if (!origin.ok()) continue;
    if (origin->shortfall) {
      answer.not_found = origin->not_found;
      answer.shortfall = origin->shortfall;
      return FieldQuestion();
    }
    const std::optional<trace::Value>& named = origin->object;
    if (!named) continue;
    const int64_t oid = named->oid.value_or(0);
    const trace::Value object = FindObjectWithId(recording, oid).value_or(*named);
    answer.field =
        absl::StrCat(object.type, "#", oid, ".", text.substr(start + (text[start] == '.' ? 1 : 2)));
    const Reached reached = Follow(object, field->steps);
    if (reached.value != nullptr || reached.absence != Absence::kNoSuchField)
      return FieldQuestion{object, field->steps};
    std::vector<std::string> names;
    names.reserve(object.parts.size());
    for (const trace::Value& part : object.parts) names.push_back(part.name);
    return absl::InvalidArgumentError(
        absl::StrCat("there is no field ", answer.field,
                     "; that object has: ", text::ShortList(names, kNamesInHistory)));
  }
  return failure;
}

void AddDoubts(Recording& recording, const Statements& statements, const Scope& scope,
               const FieldQuestion& question, const FieldHistory& history, HistoryAnswer& answer) {
  constexpr size_t kMostSpecs = 6;
  if (!history.unfocused_code.empty()) {
    std::vector<std::string> specs = FocusSpecsFor(recording, history.unfocused_code);
    answer.doubts.push_back(absl::StrCat(history.unfocused_code.size(),
                                         " function(s) have no LINE rows, and show only what they "
                                         "leave changed: ",
                                         text::ShortList(specs, kMostSpecs)));
    if (specs.size() > kMostSpecs) specs = {"*"};
    Suggestion refocus("refocus", {answer.run.reference});
    for (const std::string& spec : specs) refocus.Flag("--focus", spec);
    answer.refocus = refocus.Flag("--task", scope.task_name()).Text();
  }
  if (history.has_uncaptured_part || Follow(question.object, question.field).value == nullptr)
    answer.doubts.emplace_back("not all of it was captured");
  if (history.is_in_doubt_at_end)
    answer.doubts.emplace_back("its memory was written after the object was last seen");
  answer.gaps = statements.GapsOf(scope.CalledCode(), scope.task_name());
  answer.shortfall = scope.FindShortfall();
}

absl::StatusOr<HistoryAnswer> History(Recording& recording, const HistoryRequest& request,
                                      int64_t after) {
  HistoryAnswer answer;
  answer.run = recording.header();
  if (!lang::DialectOf(recording.language()).HasPlaces()) {
    answer.refusal =
        "`history` needs the fields of objects, and only cmake-sensorium records those";
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request.task, std::nullopt));
  answer.run = scope.Header();
  SENSORIUM_ASSIGN(FieldQuestion question, FindField(recording, scope, request.field, answer));
  if (!answer.not_found.empty()) {
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  question.after_event = after;
  question.most_changes = request.limit;
  const Statements statements(recording);
  FieldHistory history = FindFieldHistory(recording, statements, scope, question);
  AddDoubts(recording, statements, scope, question, history, answer);
  answer.changes = std::move(history.changes);
  if (history.has_more) {
    answer.continuation = Suggestion("history", {answer.run.reference, request.field})
                              .Flag("--task", request.task)
                              .Flag("--limit", request.limit, HistoryRequest::kDefaultLimit)
                              .Flag("--after", absl::StrCat("e", answer.changes.back().event_id))
                              .Text();
  }
  const auto is_change = [](const FieldChange& one) {
    return one.kind != FieldChange::Kind::kFirstSeen;
  };
  if (!history.has_more && std::ranges::none_of(answer.changes, is_change)) {
    answer.status =
        StatusOfEmptyAnswer(!answer.doubts.empty() || answer.gaps.Any() || answer.shortfall);
  }
  return answer;
}

std::string ChangeText(const lang::Language& language, const FieldChange& change) {
  const auto shown = [&](const std::optional<trace::Value>& value) {
    std::string text = value ? "" : "?";
    if (value) AppendValue(language, *value, Detail::kBrief, text);
    return text;
  };
  const std::string values = absl::StrCat(shown(change.before), " -> ", shown(change.after));
  const std::string where = absl::StrCat(
      change.function, change.line ? absl::StrCat(" at ", change.file, ":", *change.line) : "");
  switch (change.kind) {
    case FieldChange::Kind::kFirstSeen:
      return absl::StrCat(shown(change.after), "  when first seen, in ", where);
    case FieldChange::Kind::kWritten:
      return absl::StrCat(values, "  written by ", where);
    case FieldChange::Kind::kFoundChanged:
      return absl::StrCat(values, change.line ? "  by a call in " : "  during the call of ", where);
    case FieldChange::Kind::kBetween:
      break;
  }
  return absl::StrCat(values, "  since e", change.earlier_event_id, ", by code that has no rows");
}

}  // namespace

static std::string ToText(const HistoryAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.refusal || !answer.not_found.empty()) {
    page.Line(answer.refusal ? "REFUSED: " + *answer.refusal : answer.not_found);
  } else {
    page.Line("history of ", answer.field,
              answer.status == ExitStatus::kYes ? "" : ": no change was found");
  }
  for (const FieldChange& change : answer.changes)
    page.Line("  e", change.event_id, "  ", ChangeText(*answer.run.language, change));
  if (answer.continuation) page.Line("... more; continue with: ", *answer.continuation);
  for (const std::string& doubt : answer.doubts)
    page.Line("a change could have been missed: ", doubt);
  WriteLineGaps(answer.gaps, page);
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
  if (answer.refocus) page.Line("see every write with: ", *answer.refocus);
  return std::move(page).Text();
}

static void Describe(const FieldChange& change, JsonObject& out) {
  out.Type("FieldChange", "A change to a field, or its value when it was first seen");
  out.Field("kind", JsonChoice(change.kind));
  out.Field("old", change.before, "Absent if it had none, or that was not captured");
  out.Field("new", change.after, "Absent if it was not captured");
  out.Field("event_id", change.event_id);
  out.Field("earlier_event_id", change.earlier_event_id, "The last event to show the field before");
  out.Field("function", change.function, "Of that event");
  out.Field("file", change.file);
  out.Field("line", change.line);
}

static void Describe(const HistoryAnswer& answer, JsonObject& out) {
  out.Type("HistoryAnswer", "The changes to one field of one object");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("not_found", answer.not_found);
  out.Field("field", answer.field);
  out.Field("changes", answer.changes);
  out.Sparse("doubts", answer.doubts, "Why a change could have been missed");
  out.Field("line_gaps", answer.gaps);
  out.Field("shortfall", answer.shortfall);
  out.Field("refocus", answer.refocus, "The command that would see every write");
  out.Field("continuation", answer.continuation, kContinuation);
}

Signature HistoryRequest::Describe() {
  return {"history",
          "List the changes to one field of one object, with the statement that made each",
          {RunParameter(run),
           {"field", &field, "Such as Cart#3.total, e12:this.total or Cart::add:this.total",
            "OBJECT.FIELD"},
           TaskParameter(task),
           {"--after", &after, "Start after this event", "eN"},
           {"--limit", &limit, "Show at most this many changes"}},
          {"sensorium history last 'Cart#3.total'", "sensorium history last e12:this.total"}};
}

absl::StatusOr<HistoryAnswer> HistoryRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  return Ask(store, run,
             [&](Recording& recording) { return History(recording, *this, after_id.value_or(0)); });
}

template std::unique_ptr<Command> MakeCommand<HistoryRequest>();

}  // namespace sensorium::query
