#include "absl/strings/str_format.h"
#include "query/commands/tail/tail.h"
#include "query/format/answer_text.h"
#include "query/format/live_parts.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

double Seconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

// A look at a running program leaves out more than its trace will.
const char* LeftOut(const ProcessTail& tail) {
  return tail.is_live ? " call(s) counted, not shown" : " call(s) counted, not stored";
}

void WriteRows(const ProcessTail& tail, AnswerText& page) {
  std::string text;
  for (const TailRow& row : tail.newest.rows) {
    if (row.event) {
      text = AbridgedEventRow(tail.run, *row.event, row.qualname);
      if (tail.is_live) text.erase(0, text.find(' ') + 1);
    } else {
      text = absl::StrCat("[gap: ", row.gap_calls, LeftOut(tail), "]");
    }
    if (row.elapsed_ns) absl::StrAppendFormat(&text, "  [+%.6fs]", Seconds(*row.elapsed_ns));
    page.Line(text, tail.has_threads ? "  [on thread " + row.thread + "]" : "");
  }
}

void WriteCaveats(const TailAnswer& answer, const ProcessTail& tail, AnswerText& page) {
  const NewestEvents& newest = tail.newest;
  page.Line("events: ", newest.events,
            newest.calls_in_gaps > 0
                ? absl::StrCat("; in gaps among them: ", newest.calls_in_gaps, LeftOut(tail))
                : "");
  if (newest.untimed > 0 && tail.has_threads) {
    page.Line(
        "untimed rows are in order only within their thread",
        newest.is_shared_out ? ", so each thread that ends in them shows its own newest" : "");
  }
  if (answer.has_time_bounds && (newest.untimed > 0 || newest.calls_in_gaps > 0))
    page.Line("untimed rows and gaps have no time, and may lie outside the one asked for");
  if (tail.continuation) page.Line("... earlier events; continue with: ", *tail.continuation);
}

void WriteProcess(const TailAnswer& answer, const ProcessTail& tail, AnswerText& page) {
  const ProcessState& process_state = tail.process_state;
  const bool is_running = process_state.state == ProcessState::State::kRunning;
  if (!tail.is_live) {
    WriteRunHeader(tail.run, page);
  } else if (!tail.is_continued) {
    page.Line("run ", tail.run.id, "  live  pid ", process_state.process.pid.value_or(0), "  ",
              ShortCommand(process_state));
  }
  WriteRows(tail, page);
  if (!answer.is_followed) WriteCaveats(answer, tail, page);
  if (tail.needs_focus && !tail.is_continued)
    page.Line("this run has no LINE events, since those need --focus");
  if (answer.is_followed && is_running) return;
  for (const auto& [name, count] : tail.losses) page.Line("loss: ", name, " x", count);
  if (is_running) {
    page.Line(absl::StrFormat("still running after %.3fs", Seconds(tail.elapsed_ns)),
              tail.is_live ? "; where its threads stand: sensorium anatomy " + tail.run.id : "");
  } else {
    page.Line("ended: ", ProcessStateText(process_state));
  }
}

}  // namespace

std::string ToText(const TailAnswer& answer) {
  AnswerText page;
  for (const std::string& invocation : answer.idle_invocations)
    page.Line("invocation ", invocation, kNothingStarted);
  for (const ProcessTail& tail : answer.processes) WriteProcess(answer, tail, page);
  return std::move(page).Text();
}

}  // namespace sensorium::query
