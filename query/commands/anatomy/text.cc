#include <algorithm>

#include "absl/strings/str_format.h"
#include "query/base/list.h"
#include "query/commands/anatomy/anatomy.h"
#include "query/format/answer_text.h"
#include "query/format/failure_words.h"
#include "query/format/live_parts.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

constexpr char kNotRecorded[] = "not recorded";
constexpr int64_t kDeepestIndent = 16;
constexpr size_t kCommandsListed = 5;
constexpr size_t kLongestCommand = 100;

std::string CpuText(trace::OptionalInt nanoseconds) {
  return nanoseconds ? absl::StrFormat("%.3fs", static_cast<double>(*nanoseconds) / 1e9)
                     : kNotRecorded;
}

std::string BytesText(trace::OptionalInt bytes) {
  return bytes ? absl::StrFormat("%.1f MB", static_cast<double>(*bytes) / 1e6) : kNotRecorded;
}

std::string StarterText(const ProcessAnatomy& process) {
  const Process& about = process.process_state.process;
  if (about.parent_run) {
    return absl::StrCat("its parent, run ", *about.parent_run,
                        process.started_during ? ", during " + *process.started_during : "");
  }
  if (about.ctest_test) return "ctest, as the test " + *about.ctest_test;
  if (process.is_run_by_build) return "the build";
  if (process.is_under_driver) return "the driver's command";
  return process.parent_pid ? absl::StrCat("pid ", *process.parent_pid) : kNotRecorded;
}

std::string UsageText(const ProcessAnatomy& process) {
  std::string text = absl::StrCat("cpu: ", CpuText(process.usage.cpu_ns),
                                  "  peak memory: ", BytesText(process.usage.peak_bytes));
  if (process.usage.peak_bytes && process.usage.spool_bytes)
    absl::StrAppend(&text, " (up to ",
                    BytesText(std::min(process.usage.peak_bytes, process.usage.spool_bytes)),
                    " of it the spool)");
  if (process.usage.basis == "waited") text += "  [with the children that it waited for]";
  if (process.usage.basis == "sampled") text += "  [at least: sampled before its end]";
  return text;
}

void WriteThread(const ProcessAnatomy& process, const ThreadAnatomy& thread,
                 const std::string& indent, AnswerText& page) {
  std::string line = absl::StrCat(indent, "thread ", thread.name,
                                  thread.is_main && thread.name != "main" ? " (main)" : "");
  if (thread.now.tid) absl::StrAppend(&line, "  tid ", *thread.now.tid);
  absl::StrAppend(&line, "  state: ", thread.now.state.value_or(kNotRecorded),
                  "  cpu: ", CpuText(thread.now.cpu_ns));
  if (thread.calls) absl::StrAppend(&line, "  calls: ", *thread.calls);
  if (!thread.is_main)
    absl::StrAppend(&line, "  started by: ", thread.starter.value_or(kNotRecorded));
  if (thread.starter_function) absl::StrAppend(&line, " in ", *thread.starter_function);
  page.Line(line);
  if (thread.wait) page.Line(indent, "  ", *thread.wait);
  Abridger abridger(*process.run.language);
  for (const StackFrame& frame : thread.stack) {
    const Activation& call = frame.activation;
    page.Line(indent, "  in ", process.is_live ? "" : absl::StrCat("f", call.frame.id, " "),
              FormatCall(call.qualname, call.call, {}, abridger), " at ", frame.file,
              LineAfterFile(frame.line, frame.has_only_last_line));
  }
  if (const int64_t more = thread.open_frames - std::ssize(thread.stack); more > 0)
    page.Line(indent, "  ... ", more, " outer frame(s)");
}

void WriteProcess(const ProcessAnatomy& process, AnswerText& page) {
  const ProcessState& process_state = process.process_state;
  std::string indent(2 * std::min(process.level, kDeepestIndent), ' ');
  page.Line(indent, "run ", process.run.id,
            process_state.process.pid ? absl::StrCat("  pid ", *process_state.process.pid) : "",
            process_state.process.mpi_rank
                ? absl::StrCat("  rank ", *process_state.process.mpi_rank)
                : "",
            "  ", ShortCommand(process_state),
            process.run.snapshot_of ? "  [snapshot of run " + *process.run.snapshot_of + "]"
            : process_state.state == ProcessState::State::kCutShort ? "  [INCOMPLETE]"
                                                                    : "");
  indent += "  ";
  page.Line(indent, "started by: ", StarterText(process));
  page.Line(indent, "state: ", ProcessStateText(process_state),
            process.seconds ? absl::StrFormat(" after %.3fs", *process.seconds) : "", "  ",
            UsageText(process));
  for (const ThreadAnatomy& thread : process.threads) WriteThread(process, thread, indent, page);
  if (process.threads_not_listed > 0)
    page.Line(indent, "... ", process.threads_not_listed, " more thread(s)");
  if (process.untraced_threads > 0)
    page.Line(indent, process.untraced_threads, " more thread(s) entered no traced code");
  std::vector<std::string> commands;
  for (const std::vector<std::string>& argv : process.untraced_children)
    commands.push_back(text::Clipped(text::ShellCommand(argv), kLongestCommand));
  if (!commands.empty())
    page.Line(indent, "children without a trace: ", text::ShortList(commands, kCommandsListed));
}

}  // namespace

std::string ToText(const AnatomyAnswer& answer) {
  AnswerText page;
  for (const std::string& invocation : answer.invocations) {
    page.Line("invocation ", invocation,
              answer.processes.empty() ? kNothingStarted
              : answer.is_live         ? "  live"
                                       : "");
  }
  for (const ProcessAnatomy& process : answer.processes) WriteProcess(process, page);
  if (answer.processes_not_listed > 0) {
    page.Line("... ", answer.processes_not_listed, " more process(es)",
              answer.continuation ? "" : ", which have no trace here");
  }
  if (answer.continuation) page.Line("continue with: ", *answer.continuation);
  return std::move(page).Text();
}

}  // namespace sensorium::query
