#include "absl/time/time.h"
#include "query/commands/frame/frame.h"
#include "query/format/answer_text.h"
#include "query/format/rows.h"
#include "query/format/state_text.h"

namespace sensorium::query {
namespace {

using State = Activation::State;

const char* ClosedText(State state) {
  if (state == State::kReturned) return "return";
  return state == State::kUnwound ? "unwind" : "open";
}

std::string StateText(const lang::Language& language, const Activation& activation) {
  switch (activation.state) {
    case State::kReturned:
      return "returned";
    case State::kUnwound:
      if (const auto& cause = activation.frame.unwound_by; cause && activation.thrown_in) {
        const std::string ending = trace::EndingByThrowIn(cause->type);
        return (ending == "unwound" ? "thrown" : ending) + AtLine(activation.line_reached);
      }
      return DepartureText(language, activation).value_or("raised");
    case State::kSuspended:
      return "suspended" + AtLine(activation.line_reached);
    case State::kOpen:
      break;
  }
  return "open";
}

void WriteHeading(const lang::Language& language, const FrameDetail& detail, AnswerText& page) {
  const Activation& activation = detail.activation;
  const trace::Frame& frame = activation.frame;
  const bool has_ended = frame.closed_by != trace::ClosedBy::kOpen && activation.last_event_id;
  std::string line =
      absl::StrCat("f", frame.id, " ", SiteText(detail.code), KindTag(language, frame), "  [e",
                   frame.call_event_id, "..",
                   has_ended ? absl::StrCat("e", activation.last_event_id.value_or(0)) : "",
                   "]  thread ", frame.thread_id);
  if (detail.thread_name) absl::StrAppend(&line, " (", *detail.thread_name, ")");
  if (detail.task) absl::StrAppend(&line, "  task ", TaskLabel(*detail.task));
  absl::StrAppend(&line, "  depth ", frame.depth, "  closed: ", ClosedText(activation.state));
  if (frame.kind != "function" || activation.state == State::kSuspended)
    absl::StrAppend(&line, "  state: ", StateText(language, activation));
  page.Line(line);
}

void WriteOrigin(const FrameAnswer& answer, const FrameDetail& detail, AnswerText& page) {
  const Activation& activation = detail.activation;
  if (answer.activations && answer.activations->calls > 1) {
    const auto [calls, stored] = *answer.activations;
    page.Line("activation ", answer.nth, " of ", stored,
              calls > stored ? absl::StrCat(" stored (", calls, " counted)") : "",
              "; --nth picks another");
  }
  page.Line("defined: ", detail.code.file, ":", detail.code.first_line);
  if (detail.caller) {
    page.Line("caller: ", *detail.caller,
              activation.call.indirect ? " (indirect: the calls between were not stored)"
                                       : AtLine(activation.call.call_line));
  }
  if (detail.frameless_caller) page.Line("caller: ", *detail.frameless_caller);
  if (activation.call.inherited) page.Line("inherited: called before this process was forked");
  if (activation.duration_ns) {
    page.Line("duration: ", absl::FormatDuration(absl::Nanoseconds(*activation.duration_ns)));
  } else if (activation.call.untimed) {
    page.Line("untimed: stored without its time, and it may hold scalars only");
  }
}

void WriteArguments(const lang::Language& language, const trace::Payload& call, AnswerText& page) {
  std::string arguments = FormatBindings(language, call.bindings);
  if (call.bindings_unread)
    arguments += arguments.empty() ? "<unread: locals>" : " <unread: locals>";
  page.Line("args: ", arguments.empty() ? "(none)" : arguments);
}

void WriteTimeline(const lang::Language& language, const FrameDetail& detail, AnswerText& page) {
  if (detail.has_lines) {
    page.Line("timeline:");
  } else {
    page.Line("timeline: not captured; ",
              detail.is_focused ? "its function was focused, but this call has no LINE row"
                                : FocusAdvice(detail.focus_command));
  }
  std::string row;
  for (const trace::Event& event : detail.timeline) {
    const bool suspends = TraitsOf(event.kind).is_suspension;
    FormatEventRow(language, event, detail.code.qualname, Detail::kFull, row);
    page.Line(suspends ? "  ~ " : "  ", row);
  }
  if (detail.timeline_omitted > 0) {
    page.Line("... ", detail.timeline_omitted,
              " more; continue with: ", detail.timeline_continuation);
  }
  WriteLineGaps(detail.line_gaps, page);
}

void WriteEnding(const lang::Language& language, const Activation& activation, AnswerText& page) {
  if (activation.state == State::kReturned) {
    page.Line("return: ", FormatResult(language, activation));
    if (activation.result && !activation.result->bindings.empty()) {
      page.Line("out: ", FormatBindings(language, activation.result->bindings));
    }
  } else if (const auto departure = DepartureText(language, activation);
             departure && !activation.thrown_in) {
    page.Line("ended: ", *departure);
  } else if (activation.state == State::kUnwound) {
    const trace::Exception cause = activation.frame.unwound_by.value_or(trace::Exception());
    std::string text;
    AppendException(language, cause, text);
    page.Line("unwound: ", text, activation.thrown_in ? " thrown in" : "",
              cause.location.empty() ? AtLine(activation.line_reached) : " at " + cause.location);
  } else {
    page.Line("still ", activation.state == State::kOpen ? "running" : "suspended",
              AtLine(activation.line_reached), " when the recording ended");
  }
}

void WriteChildren(const RunHeader& run, const FrameDetail& detail, AnswerText& page) {
  page.Line(detail.children.empty() ? "children: (none)" : "children:");
  Abridger abridger(run);
  for (const TreeRow& row : detail.children) page.Line("  ", FormatTreeRow(row, abridger));
  if (const Hidden& hidden = detail.hidden_children; hidden.Any()) {
    page.Line("... ", hidden.is_lower_bound ? "at least " : "", hidden.subtrees + hidden.gaps,
              " more; continue with: ", detail.continuation);
  }
}

}  // namespace

std::string ToText(const FrameAnswer& answer) {
  const lang::Language& language = *answer.run.language;
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (!answer.detail) {
    page.Line(answer.not_found);
    if (answer.unframed_command) page.Line("see them with: ", *answer.unframed_command);
    if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
    return std::move(page).Text();
  }
  const FrameDetail& detail = *answer.detail;
  if (answer.run.parentage_assumed) page.Line(kAssumedParentage);
  WriteHeading(language, detail, page);
  WriteOrigin(answer, detail, page);
  WriteArguments(language, detail.activation.call, page);
  WriteTimeline(language, detail, page);
  for (const FailureSnapshot& snapshot : detail.snapshots) {
    page.Line("at a failure (", snapshot.kind, ")", AtLine(snapshot.line),
              snapshot.arguments.empty() ? "" : ": ", FormatBindings(language, snapshot.arguments));
  }
  WriteEnding(language, detail.activation, page);
  WriteChildren(answer.run, detail, page);
  return std::move(page).Text();
}

}  // namespace sensorium::query
