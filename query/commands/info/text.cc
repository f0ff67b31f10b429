#include <algorithm>
#include <map>
#include <span>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "query/base/list.h"
#include "query/commands/info/info.h"
#include "query/format/answer_text.h"
#include "query/format/failure_words.h"
#include "query/format/rows.h"
#include "query/trace/stored_meta.h"

namespace sensorium::query {
namespace {

using trace::InWords;
using trace::RunMeta;

constexpr size_t kNamesListed = 8;
constexpr size_t kCommonTaskNamesListed = 6;
constexpr size_t kRowsListed = 20;
constexpr size_t kRecordsListed = 100;
constexpr size_t kLongestFailureText = 400;

// Writes the first few of `items` with `write`, then how many remain.
template <typename Item, typename Write>
void WriteSome(const std::vector<Item>& items, size_t most, AnswerText& page, const Write& write) {
  for (const Item& item : std::span(items).first(std::min(items.size(), most))) write(item);
  if (items.size() > most) page.Line("  ... ", items.size() - most, " more");
}

// `file:line` first, if it has a place.
std::string ItemText(const JsonNode& item) {
  if (!item["file"].IsPresent() || !item["line"].IsPresent()) return InWords(item);
  std::string text = absl::StrCat(InWords(item["file"]), ":", InWords(item["line"]));
  for (const auto& [name, value] : trace::MembersByName(item)) {
    if (name != "file" && name != "line")
      absl::StrAppend(&text, " ", std::string(name), "=", InWords(*value));
  }
  return text;
}

// Under its own name, if it is there. A list of records gets a count and a row for each.
void WriteKey(const InfoAnswer& answer, const std::string& key, AnswerText& page) {
  const JsonNode& value = (*answer.details.stored)[key];
  if (!value.IsPresent()) return;
  const std::string label = absl::StrReplaceAll(key, {{"_", " "}});
  if (value.IsArray() && (value.children == 0 || value.At(0).IsObject())) {
    const auto items = Mapped(value, ItemText);
    page.Line(label, ": ", items.size());
    WriteSome(items, kRecordsListed, page, [&](const std::string& item) { page.Line("  ", item); });
  } else {
    const std::string text = value.IsNull() ? "" : InWords(value);
    page.Line(label, ": ", text.empty() ? "none" : text);
  }
}

std::string EnvironmentText(const InfoAnswer& answer) {
  const trace::RunDetails& details = answer.details;
  std::string text = "env:" + OrUnknown(answer.meta.env_hash);
  if (!details.stamp().IsOn() || !details.env.is_recorded) return text;
  const auto names = KeysOf(details.stamp().env);
  return absl::StrCat(text, " (", details.env.size(), " vars, ", names.size(), " redacted",
                      names.empty() ? "" : ": ", text::ShortList(names, kNamesListed), ")");
}

void WriteProcess(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  page.Line("cmd: ", meta.argv.empty() ? "?" : text::ShellCommand(meta.argv));
  page.Line("cwd: ", OrUnknown(meta.cwd));
  for (const std::string& key : answer.run.language->ToolchainKeys()) WriteKey(answer, key, page);
  page.Line(EnvironmentText(answer));
  page.Line(
      "exit: ", ExitAndBasis(meta), "  events: ", answer.events, "  duration: ",
      meta.start_ts && meta.end_ts ? absl::StrFormat("%.3fs", *meta.end_ts - *meta.start_ts) : "?");
  if (meta.ctest_test) {
    page.Line("ctest test: ", *meta.ctest_test, " (", meta.ctest_verdict.value_or("no verdict"),
              ")");
  }
}

void WriteRecorder(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  page.Line("recorder: ", OrUnknown(meta.recorder),
            "  lang: ", std::string(answer.run.language->name()));
  std::string capabilities;
  for (const auto& [name, value] : meta.capabilities) {
    absl::StrAppend(&capabilities, " ", name, value ? "=yes" : "=no");
  }
  page.Line("capabilities:", meta.capabilities.is_recorded ? capabilities : " undeclared");
}

void WriteWhatWasRecorded(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  std::vector<std::string> counts;
  counts.reserve(kEnumTable<trace::EventKind>.size());
  for (const auto& [kind, name] : kEnumTable<trace::EventKind>)
    counts.push_back(absl::StrCat(std::string(name), " ", answer.events_by_kind[kind]));
  page.Line("recorded: ", absl::StrJoin(counts, "  "));
  if (const auto total = meta.calls_total) {
    page.Line("calls: ", *total, " counted, ", OrUnknown(meta.calls_stored), " stored");
  }
  const char* without_focus = meta.focus.is_recorded ? "none" : "-";
  page.Line("focus: ", meta.focus.empty() ? without_focus : absl::StrJoin(meta.focus, ", "),
            "    window: ", meta.window.value_or("-"));
  if (const auto& sites = meta.focus_matched; sites.is_recorded) {
    page.Line("focus matched: ", sites.size(), "  ", text::ShortList(sites, kRowsListed));
  }
  if (!answer.focus_counts.empty()) page.Line("focus counts:");
  WriteSome(answer.focus_counts, kRowsListed, page, [&](const FocusCount& count) {
    page.Line("  ", SiteText(count.code), ": ", count.statements, " statement(s) completed, ",
              count.stored, " stored");
  });
  const JsonNode& caps = trace::ShownCaps(*answer.details.stored);
  page.Line("caps: ", caps.IsNull() ? "?" : InWords(caps),
            "  truncated values: ", OrUnknown(meta.truncated_count));
}

void WriteRedaction(const InfoAnswer& answer, AnswerText& page) {
  const trace::RedactionStamp& stamp = answer.details.stamp();
  if (!stamp.IsOn()) {
    page.Line("redaction: ", answer.details.redaction ? "OFF" : "none", " (plaintext)");
    return;
  }
  page.Line("redaction: rule ", OrUnknown(stamp.rule), ", ",
            stamp.keyed == true ? "keyed (key " + OrUnknown(stamp.key_id) + ")" : "UNKEYED",
            ", by ", OrUnknown(stamp.by),
            stamp.values ? absl::StrCat("; values redacted: ", *stamp.values) : "");
  if (answer.key_is_exposed) {
    page.Line("warning: others have permissions on the store's redaction.key; chmod it to 600");
  }
}

void WriteSettings(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  const lang::Language& language = *answer.run.language;
  const std::string command = text::ShellCommand(language.InvocationCommand(meta));
  if (meta.invocation) {
    page.Line("invocation: ", *meta.invocation, command.empty() ? "" : "  ", command);
  } else if (!command.empty()) {
    page.Line("started by: ", command);
  }
  if (const auto ending = language.InvocationEnding(meta)) {
    page.Line("harness exit: ", ExitAndBasis(*ending));
  }
  for (const std::string& key : language.InfoKeys()) WriteKey(answer, key, page);
  for (const std::string& note : language.InfoNotes(meta)) page.Line(note);
  for (const auto& [label, globs] :
       {std::pair("include: ", &meta.include), {"exclude: ", &meta.exclude}}) {
    if (globs->is_recorded)
      page.Line(label, globs->empty() ? "none" : "[" + absl::StrJoin(*globs, ", ") + "]");
  }
  for (const char* key : trace::kShownForEveryRecorder) WriteKey(answer, key, page);
  const std::vector<trace::ChildRun>& children = answer.details.child_runs;
  if (!children.empty()) page.Line("child runs: ", children.size());
  WriteSome(children, kRowsListed, page, [&](const trace::ChildRun& child) {
    page.Line("  ", child.run_id, "  pid ", OrUnknown(child.pid), "  ", child.exe);
  });
  if (!meta.live_threads.empty())
    page.Line("live threads: ", text::ShortList(meta.live_threads, kRowsListed));
}

void WriteFingerprints(const InfoAnswer& answer, AnswerText& page) {
  WriteSome(answer.fingerprints, kRowsListed, page, [&](const ThreadFingerprint& thread) {
    page.Line("fingerprint thread ", thread.thread_id, thread.name ? " (" + *thread.name + ")" : "",
              ": ", thread.hash, " (", thread.events, " causal events)");
  });
  const std::optional<std::string>& algorithm = answer.meta.fingerprint_algorithm;
  page.Line("fingerprint basis: ", answer.meta.fingerprint_basis.value_or("per-thread"),
            algorithm ? "  algorithm: " + *algorithm : "");
  if (const auto uncaught = answer.meta.Uncaught()) {
    std::string exception;
    AppendException(*answer.run.language, *uncaught, exception);
    page.Line("uncaught: ", exception);
  }
}

void WriteDroppedWrites(const RunMeta& meta, AnswerText& page) {
  double dropped = 0;
  std::vector<std::string> causes;
  for (const trace::DroppedWrites& lost : meta.Dropped()) {
    dropped += lost.count;
    causes.push_back(absl::StrCat(absl::StrReplaceAll(lost.key, {{"_", " "}}), ": ", lost.text));
  }
  if (causes.empty()) return;
  page.Line(absl::StrFormat("dropped writes: >=%.0f (%s)", dropped, absl::StrJoin(causes, "; ")));
}

void WriteBookkeeping(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  WriteSome(answer.details.children, kRowsListed, page, [&](const trace::Texts& argv) {
    page.Line("unwitnessed subprocess: ", text::ShellCommand(argv));
  });
  for (const auto& [label, count] : {std::pair("threads started: ", meta.threads_started),
                                     {"low-level spawns: ", meta.spawn_syscalls},
                                     {"hook errors: ", meta.audit_errors},
                                     {"task identity errors: ", meta.task_errors}}) {
    if (count && *count != 0) page.Line(label, *count);
  }
  WriteDroppedWrites(meta, page);
  std::map<std::string, std::vector<std::string>> missing_by_reason;
  for (const auto& [capability, key] : meta.MissingWitnessKeys()) {
    const char* reason = meta.trace_format < trace::kTraceFormat
                             ? "the trace is too old to have them"
                             : "no capability is declared";
    if (meta.capabilities.is_recorded) {
      reason = meta.Has(capability) ? "declared but never written" : "the capability is false";
    }
    missing_by_reason[reason].emplace_back(key);
  }
  for (const auto& [reason, keys] : missing_by_reason) {
    page.Line("not recorded (", reason, "): ", absl::StrJoin(keys, ", "));
  }
}

void WriteWhatWasLeftOut(const InfoAnswer& answer, AnswerText& page) {
  WriteLosses(answer.meta, page);
  std::vector<trace::Elision> elisions = answer.details.elisions;
  if (!elisions.empty()) page.Line("functions with calls left out: ", elisions.size());
  std::ranges::sort(elisions, std::greater(), &trace::Elision::elided);
  WriteSome(elisions, kNamesListed, page, [&](const trace::Elision& elision) {
    page.Line("  ", elision.qualname, ": ", OrUnknown(elision.elided), " left out, ",
              OrUnknown(elision.kept), " stored");
  });
  if (answer.unframed_calls > 0) page.Line("unframed calls: ", answer.unframed_calls);
}

void WriteCommonTaskNames(const std::vector<trace::Task>& tasks, AnswerText& page) {
  std::map<std::string, int64_t> by_name;
  for (const trace::Task& task : tasks) ++by_name[task.name];
  std::vector<std::pair<std::string, int64_t>> counts(by_name.begin(), by_name.end());
  std::ranges::sort(counts, {},
                    [](const auto& count) { return std::pair(-count.second, count.first); });
  WriteSome(counts, kCommonTaskNamesListed, page,
            [&](const auto& count) { page.Line("  ", count.second, "x ", count.first); });
}

void WriteTasks(const InfoAnswer& answer, AnswerText& page) {
  if (answer.tasks.empty()) return;
  std::map<std::string, int64_t> verdicts;
  std::vector<trace::Task> troubled;
  std::vector<trace::Task> others;
  for (const trace::Task& task : answer.tasks) {
    if (task.is_test_case) ++verdicts[task.verdict.value_or("never ended")];
    (task.WentWrong() ? troubled : others).push_back(task);
  }
  std::string tally;
  for (const auto& [verdict, count] : verdicts) absl::StrAppend(&tally, "  ", verdict, " ", count);
  page.Line("tasks: ", answer.tasks.size(), tally);

  const auto write = [&page](const trace::Task& task) {
    page.Line("  ", TaskLabel(task), task.is_test_case ? "  " : "", TaskVerdict(task));
  };
  WriteSome(troubled, kRowsListed, page, write);
  if (answer.tasks.size() <= kNamesListed) {
    std::ranges::for_each(others, write);
  } else {
    WriteCommonTaskNames(others, page);
  }
}

void WriteFailures(const InfoAnswer& answer, AnswerText& page) {
  if (answer.failures.empty()) return;
  page.Line("failures: ", answer.failure_count);
  for (const FailureSummary& failure : answer.failures) {
    std::string line = "  " + failure.kind;
    if (failure.task) absl::StrAppend(&line, " in ", *failure.task);
    if (failure.file) absl::StrAppend(&line, " at ", *failure.file);
    if (failure.file) line += LineAfterFile(failure.line, failure.has_only_last_line);
    if (failure.frame) absl::StrAppend(&line, " (", *failure.frame, ")");
    page.Line(line, failure.text.empty() ? "" : ": ", failure.text.substr(0, kLongestFailureText),
              failure.text.size() > kLongestFailureText ? "..." : "");
  }
  if (const int64_t more = answer.failure_count - std::ssize(answer.failures); more > 0) {
    page.Line("  ... ", more, " more");
  }
}

void WriteRerun(const InfoAnswer& answer, AnswerText& page) {
  const RunMeta& meta = answer.meta;
  if (!meta.refocus_of) return;
  const std::optional<std::string>& licence = meta.refocus_licence;
  page.Line("refocus-of: ", *meta.refocus_of,
            "  verdict: ", meta.refocus_verdict.value_or("UNVERIFIED"),
            licence ? "  licence: " + *licence : "");
  if (const auto step = meta.refocus_diverge_index) page.Line("diverged at causal step ", *step);
  if (const auto& step = meta.refocus_diverge_a) page.Line("  original: ", *step);
  if (const auto& step = meta.refocus_diverge_b) page.Line("  rerun:    ", *step);
  for (const auto& [label, sentences] :
       {std::pair("threads diverged: ", trace::Texts{meta.refocus_thread_divergence.value_or("")}),
        {"tasks diverged: ", {meta.refocus_diverge_tasks.value_or("")}},
        {"licence verified: ", meta.refocus_licence_verified},
        {"licence withheld: ", meta.refocus_licence_reasons},
        {"licence unverifiable: ", meta.refocus_licence_unverifiable},
        {"refused: ", meta.refocus_refused_reasons}}) {
    for (const std::string& sentence : sentences) {
      if (!sentence.empty()) page.Line(label, sentence);
    }
  }
  if (const auto siblings = meta.refocus_siblings) {
    page.Line("refocus siblings: ", *siblings,
              *siblings > 0 ? " other trace(s) of the same rerun, UNVERIFIED" : "");
  }
}

void WriteHotFunctions(const InfoAnswer& answer, AnswerText& page) {
  page.Line(answer.hot_functions.empty() ? "hot functions: (none)" : "hot functions:");
  for (const auto& [code, totals] : answer.hot_functions) {
    page.Line("  ", totals.calls, "x ", SiteText(code),
              totals.stored < totals.calls ? absl::StrCat("  (", totals.stored, " stored)") : "");
  }
}

}  // namespace

std::string ToText(const InfoAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page, /*with_path=*/true);
  for (const auto write : {WriteProcess, WriteRecorder, WriteWhatWasRecorded, WriteRedaction,
                           WriteSettings, WriteFingerprints, WriteBookkeeping, WriteWhatWasLeftOut,
                           WriteTasks, WriteFailures, WriteRerun, WriteHotFunctions}) {
    write(answer, page);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
