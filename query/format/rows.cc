// A word that an event's row gains here must also be listed in row_filter.cc.

#include "query/format/rows.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Payload;

constexpr size_t kArgumentsInARow = 4;
constexpr size_t kOutPlacesInARow = 8;
constexpr Density kEventDensity = {.small = 200, .room = 200, .text = SIZE_MAX};
constexpr size_t kKindWidth = 7;
constexpr size_t kLongestAssertion = 240;

// Deeper rows give their level as a number, or a deep stack's text would grow as its square.
constexpr int64_t kDeepestIndent = 64;

void AppendBindings(const lang::Language& language, const std::vector<trace::Value>& values,
                    size_t most, Detail detail, std::string& out) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) out += ", ";
    if (i == most) {
      out += "...";
      return;
    }
    out.append(values[i].name).append("=");
    AppendValue(language, values[i], detail, out);
  }
}

// Only what a row prints may go through the abridger, which takes it as shown.
Payload ShortenedCall(Payload call, const std::string& qualname, const RowStyle& style,
                      std::span<const trace::Value> changes, Abridger& abridger) {
  for (size_t i = 0; i < std::min(style.arguments, call.bindings.size()); ++i) {
    call.bindings[i] = abridger.Shorten(call.bindings[i], qualname, style.density, changes);
  }
  return call;
}

// Returns how many of the out-parameters there is room for.
size_t ShortenResult(Payload& result, const std::string& qualname, const Density& density,
                     Abridger& abridger) {
  if (result.result) result.result = abridger.Shorten(*result.result, qualname, density);
  size_t shown = 0;
  for (size_t used = 0;
       shown < std::min(kOutPlacesInARow, result.bindings.size()) && used < density.changes;
       ++shown) {
    trace::Value& place = result.bindings[shown];
    place = abridger.Shorten(place, qualname, density);
    used += place.name.size() + abridger.TextOf(place).size();
  }
  return shown;
}

void AppendCall(const lang::Language& language, const Payload& call, size_t most, Detail detail,
                std::string& out) {
  out += '(';
  AppendBindings(language, call.bindings, most, detail, out);
  out += call.bindings_unread ? ") <unread: locals>" : ")";
}

void AppendResult(const lang::Language& language, const Payload* result, Detail detail,
                  std::string& out) {
  if (result == nullptr) {
    out += '?';
  } else if (result->result) {
    AppendValue(language, *result->result, detail, out);
  } else {
    out += language.spelling().no_result;
  }
}

void AppendReturn(const lang::Language& language, const Payload* result, size_t places,
                  Detail detail, std::string& out) {
  out += " -> ";
  AppendResult(language, result, detail, out);
  if (result == nullptr || result->bindings.empty()) return;
  out += "  out: ";
  AppendBindings(language, result->bindings, places, detail, out);
}

void AppendCaveats(const Payload& payload, bool untimed, std::string& out) {
  if (untimed) out += "  [untimed]";
  if (payload.indirect) out += "  [indirect]";
  if (payload.inherited) out += "  [inherited]";
}

void AppendLineNumber(const trace::Event& event, std::string& out) {
  if (event.line > 0) absl::StrAppend(&out, " L", event.line.value_or(0));
}

void AppendExceptionOf(const lang::Language& language, const Payload& payload, const char* verb,
                       std::string& out) {
  out += verb;
  AppendException(language, payload.exception.value_or(trace::Exception()), out);
}

void AppendWrites(const lang::Language& language, const Payload& line, Detail detail,
                  std::string& out) {
  if (line.condition) out += *line.condition ? " -> true" : " -> false";
  if (line.condition_text || !line.operands.empty()) {
    const std::string text = line.condition_text ? line.condition_text->text : "";
    absl::StrAppend(&out, "  (", text, text.empty() || line.operands.empty() ? "" : ": ");
    AppendBindings(language, line.operands, line.operands.size(), detail, out);
    out += ')';
  }
  if (!line.deltas.empty()) out += "  ";
  AppendBindings(language, line.deltas, line.deltas.size(), detail, out);
  if (!line.unbound.empty()) absl::StrAppend(&out, "  unbound:", absl::StrJoin(line.unbound, ","));
  if (line.bindings_unread) out += "  <unread: locals>";
  if (line.after_gap) out += "  [after a gap]";
}

void AppendEventBody(const lang::Language& language, const trace::Event& event, Detail detail,
                     std::string& out) {
  const Payload& payload = event.payload;
  switch (event.kind) {
    case EventKind::kCall:
      return AppendCall(language, payload, detail == Detail::kFull ? SIZE_MAX : kArgumentsInARow,
                        detail, out);
    case EventKind::kReturn:
      return AppendReturn(language, &payload, detail == Detail::kFull ? SIZE_MAX : kOutPlacesInARow,
                          detail, out);
    case EventKind::kRaise:
    case EventKind::kHandled:
      AppendExceptionOf(language, payload,
                        event.kind == EventKind::kRaise ? " raise " : " handled ", out);
      return AppendLineNumber(event, out);
    case EventKind::kYield:
      AppendLineNumber(event, out);
      return absl::StrAppend(&out, " awaiting ", payload.awaiting.empty() ? "?" : payload.awaiting);
    case EventKind::kResume:
      AppendLineNumber(event, out);
      if (payload.exception) AppendExceptionOf(language, payload, " thrown ", out);
      return;
    case EventKind::kLine:
      AppendLineNumber(event, out);
      return AppendWrites(language, payload, detail, out);
  }
}

void AppendUnwinding(const lang::Language& language, const Activation& activation,
                     std::string& out) {
  if (const auto departure = DepartureText(language, activation)) {
    absl::StrAppend(&out, " ~ ", *departure);
  } else {
    out += " !! ";
    AppendException(language, activation.frame.unwound_by.value_or(trace::Exception()), out);
  }
}

}  // namespace

std::string FormatCall(const std::string& qualname, const Payload& call, const RowStyle& style,
                       Abridger& abridger) {
  std::string out = qualname;
  AppendCall(abridger.language(), ShortenedCall(call, qualname, style, {}, abridger),
             style.arguments, Detail::kAbridged, out);
  return out;
}

CallWords WordsOfCall(const Activation& activation, const RowStyle& style, Abridger& abridger) {
  const lang::Language& language = abridger.language();
  const trace::Frame& frame = activation.frame;
  std::optional<Payload> result = activation.result;
  std::string arguments;
  const auto changes =
      result ? std::span<const trace::Value>(result->bindings) : std::span<const trace::Value>();
  AppendCall(language,
             ShortenedCall(activation.call, activation.qualname, style, changes, abridger),
             style.arguments, Detail::kAbridged, arguments);
  std::string out = KindTag(language, frame);
  const size_t places =
      result ? ShortenResult(*result, activation.qualname, style.density, abridger) : 0;
  switch (activation.state) {
    case Activation::State::kReturned:
      AppendReturn(language, result ? &*result : nullptr, places, Detail::kAbridged, out);
      break;
    case Activation::State::kUnwound:
      AppendUnwinding(language, activation, out);
      break;
    case Activation::State::kSuspended:
      absl::StrAppend(&out, " ~ suspended", AtLine(activation.line_reached),
                      " at end of recording");
      break;
    case Activation::State::kOpen:
      absl::StrAppend(&out, " (open)", AtLine(activation.line_reached));
      break;
  }
  AppendCaveats(activation.call, activation.call.untimed || (result && result->untimed), out);
  return {arguments, std::string(absl::StripLeadingAsciiWhitespace(out))};
}

std::string FormatActivation(const Activation& activation, const RowStyle& style,
                             Abridger& abridger) {
  const auto [arguments, ending] = WordsOfCall(activation, style, abridger);
  return absl::StrCat("f", activation.frame.id, " e", activation.frame.call_event_id, " ",
                      activation.qualname, arguments, " ", ending);
}

std::string OneLine(const std::string& text, size_t most) {
  std::vector<std::string> lines;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    lines.emplace_back(absl::StripAsciiWhitespace(line));
  }
  return text::Clipped(absl::StrJoin(lines, "\n"), most);
}

void FormatEventRow(const lang::Language& language, const trace::Event& event,
                    const std::string& qualname, Detail detail, std::string& row) {
  const std::string_view kind = EnumName(event.kind);
  row.clear();
  absl::StrAppend(&row, "e", event.id, " ");
  row.append(kind).append(kKindWidth + 1 - kind.size(), ' ').append(qualname);
  AppendEventBody(language, event, detail, row);
  AppendCaveats(event.payload, event.payload.untimed, row);
  if (!text::IsPrintable(row)) row = text::Printable(row);
}

std::string AbridgedEventRow(const RunHeader& run, const trace::Event& event,
                             const std::string& qualname, const std::string& sought) {
  const lang::Language& language = *run.language;
  trace::Event shown = event;
  const auto shorten = [&](trace::Value& value) {
    Abridger afresh(run, sought);
    if (value.kind == trace::Value::Kind::kObject &&
        afresh.TextOf(value).size() > kEventDensity.small)
      value = afresh.Shorten(value, qualname, kEventDensity);
  };
  std::ranges::for_each(shown.payload.bindings, shorten);
  std::ranges::for_each(shown.payload.deltas, shorten);
  if (shown.payload.result) shorten(*shown.payload.result);
  std::string row;
  FormatEventRow(language, shown, qualname, Detail::kBrief, row);
  if (absl::StrContains(row, sought) || language.spelling().keeps_rows_whole) return row;
  for (const Detail detail : {Detail::kBrief, Detail::kFull}) {
    std::string longer;
    FormatEventRow(language, event, qualname, detail, longer);
    if (absl::StrContains(longer, sought)) return longer;
  }
  return row;
}

std::string FormatTreeRow(const TreeRow& row, Abridger& abridger) {
  std::string out(2 * std::min(row.level, kDeepestIndent), ' ');
  if (row.level > kDeepestIndent) absl::StrAppend(&out, "[level ", row.level, "] ");
  if (const auto* gap = std::get_if<Gap>(&row.content)) {
    absl::StrAppend(&out, "[gap: ", gap->calls, " call(s) counted, not stored]");
    return out;
  }
  if (const auto* failure = std::get_if<trace::Failure>(&row.content)) {
    absl::StrAppend(&out, "[assertion FAILED", AtLine(failure->line), ": ",
                    OneLine(failure->text, kLongestAssertion), "]");
    return out;
  }
  if (const auto* call = std::get_if<UnframedCall>(&row.content)) {
    const std::string& kind = call->event.payload.unframed;
    absl::StrAppend(&out, "e", call->event.id, " ",
                    FormatCall(call->qualname, call->event.payload, {}, abridger),
                    kind.empty() ? "" : " [" + abridger.language().KindName(kind) + "]",
                    " (unframed)");
  } else {
    out += FormatActivation(std::get<Activation>(row.content), {}, abridger);
  }
  if (const std::optional<Repetition>& repeated = row.repetition) {
    absl::StrAppend(&out, "  [×", repeated->times, repeated->period > 1 ? " in turn" : "",
                    ", the last f", repeated->last_frame_id, "]");
  }
  if (row.caller) absl::StrAppend(&out, "  <- ", *row.caller);
  if (row.enters_task) absl::StrAppend(&out, "  [task ", TaskLabel(*row.enters_task), "]");
  return out;
}

std::string FormatBindings(const lang::Language& language,
                           const std::vector<trace::Value>& values) {
  std::string out;
  AppendBindings(language, values, values.size(), Detail::kFull, out);
  return out;
}

std::string FormatResult(const lang::Language& language, const Activation& activation) {
  std::string out;
  AppendResult(language, activation.result ? &*activation.result : nullptr, Detail::kFull, out);
  return out;
}

std::string KindTag(const lang::Language& language, const trace::Frame& frame) {
  return frame.kind == "function" ? "" : absl::StrCat(" [", language.KindName(frame.kind), "]");
}

std::optional<std::string> DepartureText(const lang::Language& language,
                                         const Activation& activation) {
  const std::optional<trace::Exception>& cause = activation.frame.unwound_by;
  if (!cause) return std::nullopt;
  if (!activation.thrown_in) return language.DescribeDeparture(*cause, activation.line_reached);
  const std::string ending = trace::EndingByThrowIn(cause->type);
  const std::string how = absl::StrCat(cause->type, " thrown in", AtLine(activation.line_reached));
  return ending == "unwound" ? "unwound by " + how : absl::StrCat(ending, " (", how, ")");
}

std::string AtLine(std::optional<int64_t> line) {
  return line && *line > 0 ? absl::StrCat(" at L", *line) : "";
}

std::string TaskLabel(const trace::Task& task) {
  return absl::StrCat("t", task.id, ": ", task.name);
}

std::string TaskVerdict(const trace::Task& task) {
  if (task.Failed()) return "FAILED";
  return task.verdict.value_or(task.is_test_case ? "never ended" : "");
}

}  // namespace sensorium::query
