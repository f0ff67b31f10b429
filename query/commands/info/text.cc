#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "query/base/list.h"
#include "query/commands/info/info.h"
#include "query/format/answer_text.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

using trace::Meta;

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

std::string TextOrUnknown(const Meta& value) { return value.IsNull() ? "?" : value.Describe(); }

// `file:line` first, if it has a place.
std::string ItemText(const Meta& item) {
  if (!item["file"].IsPresent() || !item["line"].IsPresent()) return item.Describe();
  std::string text = absl::StrCat(item["file"].Describe(), ":", item["line"].Describe());
  for (const auto& [name, value] : item.Members()) {
    if (name != "file" && name != "line") absl::StrAppend(&text, " ", name, "=", value.Describe());
  }
  return text;
}

// Under its own name, if it is there. A list of records gets a count and a row for each.
void WriteKey(const Meta& meta, const std::string& key, AnswerText& page) {
  const Meta value = meta[key];
  if (!value.IsPresent()) return;
  const std::string label = absl::StrReplaceAll(key, {{"_", " "}});
  const std::vector<Meta> items = value.Elements();
  if (value.IsArray() && (items.empty() || items.front().IsObject())) {
    page.Line(label, ": ", items.size());
    WriteSome(items, kRecordsListed, page,
              [&](const Meta& item) { page.Line("  ", ItemText(item)); });
  } else {
    const std::string text = value.IsNull() ? "" : value.Describe();
    page.Line(label, ": ", text.empty() ? "none" : text);
  }
}

std::string EnvironmentText(const Meta& meta) {
  std::string text = "env:" + TextOrUnknown(meta["env_hash"]);
  if (meta["redaction"]["mode"].Text() != "on" || !meta["env"].IsObject()) return text;
  std::vector<std::string> names;
  for (const auto& [name, digest] : meta["redaction"]["env"].Members()) names.push_back(name);
  return absl::StrCat(text, " (", meta["env"].Members().size(), " vars, ", names.size(),
                      " redacted", names.empty() ? "" : ": ", text::ShortList(names, kNamesListed),
                      ")");
}

void WriteProcess(const InfoAnswer& answer, AnswerText& page) {
  const Meta& meta = answer.meta;
  const Process& process = answer.process;
  page.Line("cmd: ", process.argv.empty() ? "?" : text::ShellCommand(process.argv));
  page.Line("cwd: ", TextOrUnknown(meta["cwd"]));
  for (const std::string& key : answer.run.language->ToolchainKeys()) WriteKey(meta, key, page);
  page.Line(EnvironmentText(meta));
  const std::optional<double> start = meta["start_ts"].Real();
  const std::optional<double> end = meta["end_ts"].Real();
  page.Line("exit: ", ExitAndBasis(process), "  events: ", answer.events,
            "  duration: ", start && end ? absl::StrFormat("%.3fs", *end - *start) : "?");
  if (process.test) {
    page.Line("ctest test: ", *process.test, " (", process.test_verdict.value_or("no verdict"),
              ")");
  }
}

void WriteRecorder(const InfoAnswer& answer, AnswerText& page) {
  const Meta& meta = answer.meta;
  page.Line("recorder: ", TextOrUnknown(meta["recorder"]),
            "  lang: ", std::string(answer.run.language->name()));
  std::string capabilities;
  for (const auto& [name, value] : meta["capabilities"].Members()) {
    absl::StrAppend(&capabilities, " ", name, value.IsTrue() ? "=yes" : "=no");
  }
  page.Line("capabilities:", meta["capabilities"].IsObject() ? capabilities : " undeclared");
}

void WriteWhatWasRecorded(const InfoAnswer& answer, AnswerText& page) {
  const Meta& meta = answer.meta;
  std::vector<std::string> counts;
  counts.reserve(answer.events_by_kind.size());
  for (size_t kind = 0; kind < answer.events_by_kind.size(); ++kind) {
    counts.push_back(
        absl::StrCat(std::string(trace::kEventKindNames[kind]), " ", answer.events_by_kind[kind]));
  }
  page.Line("recorded: ", absl::StrJoin(counts, "  "));
  if (const auto total = meta["calls_total"].Int()) {
    page.Line("calls: ", *total, " counted, ", TextOrUnknown(meta["calls_stored"]), " stored");
  }
  const std::vector<std::string> focus = meta["focus"].Texts();
  const char* without_focus = meta["focus"].IsPresent() ? "none" : "-";
  page.Line("focus: ", focus.empty() ? without_focus : absl::StrJoin(focus, ", "),
            "    window: ", meta["window"].Text().value_or("-"));
  if (meta["focus_matched"].IsPresent()) {
    const std::vector<std::string> sites = meta["focus_matched"].Texts();
    page.Line("focus matched: ", sites.size(), "  ", text::ShortList(sites, kRowsListed));
  }
  if (!answer.focus_counts.empty()) page.Line("focus counts:");
  WriteSome(answer.focus_counts, kRowsListed, page, [&](const FocusCount& count) {
    page.Line("  ", SiteText(count.code), ": ", count.statements, " statement(s) completed, ",
              count.stored, " stored");
  });
  page.Line("caps: ", TextOrUnknown(meta["caps"]),
            "  truncated values: ", TextOrUnknown(meta["truncated_count"]));
}

void WriteRedaction(const InfoAnswer& answer, AnswerText& page) {
  const Meta stamp = answer.meta["redaction"];
  if (stamp["mode"].Text() != "on") {
    page.Line("redaction: ", stamp.IsObject() ? "OFF" : "none", " (plaintext)");
    return;
  }
  const std::optional<int64_t> values = stamp["values"].Int();
  page.Line("redaction: rule ", stamp["rule"].Describe(), ", ",
            stamp["keyed"].IsTrue() ? "keyed (key " + stamp["key_id"].Describe() + ")" : "UNKEYED",
            ", by ", stamp["by"].Describe(),
            values ? absl::StrCat("; values redacted: ", *values) : "");
  if (answer.key_is_exposed) {
    page.Line("warning: others have permissions on the store's redaction.key; chmod it to 600");
  }
}

void WriteSettings(const InfoAnswer& answer, AnswerText& page) {
  const Meta& meta = answer.meta;
  const lang::Language& language = *answer.run.language;
  const std::string command = text::ShellCommand(language.InvocationCommand(meta));
  if (const auto invocation = meta["invocation"].Text()) {
    page.Line("invocation: ", *invocation, command.empty() ? "" : "  ", command);
  } else if (!command.empty()) {
    page.Line("started by: ", command);
  }
  if (const auto ending = Process::FromEnding(language.InvocationEnding(meta))) {
    page.Line("harness exit: ", ExitAndBasis(*ending));
  }
  for (const std::string& key : language.InfoKeys()) WriteKey(meta, key, page);
  for (const std::string& note : language.InfoNotes(meta)) page.Line(note);
  for (const char* key : {"include", "exclude"}) {
    if (meta[key].IsPresent()) {
      page.Line(key, ": ", meta[key].Texts().empty() ? "none" : meta[key].Describe());
    }
  }
  for (const char* key : {"pid", "ppid", "driver_version"}) WriteKey(meta, key, page);
  if (const std::vector<Meta> children = meta["child_runs"].Elements(); !children.empty()) {
    page.Line("child runs: ", children.size());
    WriteSome(children, kRowsListed, page, [&](const Meta& child) {
      page.Line("  ", child["run_id"].Describe(), "  pid ", child["pid"].Describe(), "  ",
                child["exe"].Describe());
    });
  }
  if (const std::vector<std::string> live = meta["live_threads"].Texts(); !live.empty()) {
    page.Line("live threads: ", text::ShortList(live, kRowsListed));
  }
}

void WriteFingerprints(const InfoAnswer& answer, AnswerText& page) {
  WriteSome(answer.fingerprints, kRowsListed, page, [&](const ThreadFingerprint& thread) {
    page.Line("fingerprint thread ", thread.thread_id, thread.name ? " (" + *thread.name + ")" : "",
              ": ", thread.hash, " (", thread.events, " causal events)");
  });
  const std::optional<std::string> algorithm = answer.meta["fingerprint_algorithm"].Text();
  page.Line("fingerprint basis: ", answer.meta["fingerprint_basis"].Text().value_or("per-thread"),
            algorithm ? "  algorithm: " + *algorithm : "");
  if (const auto uncaught = UncaughtOf(answer.meta)) {
    std::string exception;
    AppendException(*answer.run.language, *uncaught, exception);
    page.Line("uncaught: ", exception);
  }
}

void WriteDroppedWrites(const Meta& meta, AnswerText& page) {
  double dropped = 0;
  std::vector<std::string> causes;
  for (const std::string key : {"late_writes", "records_dropped", "seq_gaps"}) {
    double count = meta[key].Real().value_or(0);
    for (const auto& [thread, lost] : meta[key].Members()) count += lost.Real().value_or(0);
    if (count == 0) continue;
    dropped += count;
    causes.push_back(absl::StrCat(absl::StrReplaceAll(key, {{"_", " "}}), ": ",
                                  meta[key].IsObject() ? "thread " : "", meta[key].Describe()));
  }
  if (causes.empty()) return;
  page.Line(absl::StrFormat("dropped writes: >=%.0f (%s)", dropped, absl::StrJoin(causes, "; ")));
}

void WriteBookkeeping(const InfoAnswer& answer, AnswerText& page) {
  constexpr std::pair<const char*, const char*> kCounters[] = {
      {"threads_started", "threads started: "},
      {"spawn_syscalls", "low-level spawns: "},
      {"audit_errors", "hook errors: "},
      {"task_errors", "task identity errors: "},
  };
  const Meta& meta = answer.meta;
  WriteSome(meta["children"].Elements(), kRowsListed, page, [&](const Meta& argv) {
    page.Line("unwitnessed subprocess: ", text::ShellCommand(argv.Texts()));
  });
  for (const auto& [key, label] : kCounters) {
    if (const int64_t count = meta[key].Int().value_or(0); count != 0) page.Line(label, count);
  }
  WriteDroppedWrites(meta, page);
  std::map<std::string, std::vector<std::string>> missing_by_reason;
  for (const auto& [capability, key] : trace::kWitnessKeys) {
    if (meta[key].IsPresent()) continue;
    const char* reason = meta["trace_format"].Int() < trace::kTraceFormat
                             ? "the trace is too old to have them"
                             : "no capability is declared";
    if (meta["capabilities"].IsObject()) {
      reason = meta["capabilities"][capability].IsTrue() ? "declared but never written"
                                                         : "the capability is false";
    }
    missing_by_reason[reason].emplace_back(key);
  }
  for (const auto& [reason, keys] : missing_by_reason) {
    page.Line("not recorded (", reason, "): ", absl::StrJoin(keys, ", "));
  }
}

void WriteLosses(const InfoAnswer& answer, AnswerText& page) {
  for (const Meta& loss : answer.meta["losses"].Elements()) {
    const std::string detail = loss["detail"].Text().value_or("");
    page.Line("loss: ", loss["name"].Describe(), " x", loss["count"].Describe(),
              detail.empty() ? "" : ": ", detail);
  }
  std::vector<Meta> elisions = answer.meta["elisions"].Elements();
  if (!elisions.empty()) page.Line("functions with calls left out: ", elisions.size());
  std::ranges::sort(elisions, std::greater(),
                    [](const Meta& elision) { return elision["elided"].Int().value_or(0); });
  WriteSome(elisions, kNamesListed, page, [&](const Meta& elision) {
    page.Line("  ", elision["qualname"].Describe(), ": ", elision["elided"].Describe(),
              " left out, ", elision["kept"].Describe(), " stored");
  });
  if (answer.unframed_calls > 0) page.Line("unframed calls: ", answer.unframed_calls);
}

void WriteCommonTaskNames(const std::vector<trace::Task>& tasks, AnswerText& page) {
  std::map<std::string, int64_t> by_name;
  for (const trace::Task& task : tasks) ++by_name[task.name];
  std::vector<std::pair<std::string, int64_t>> counts(by_name.begin(), by_name.end());
  std::ranges::sort(counts, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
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
    if (failure.file && failure.line > 0) absl::StrAppend(&line, ":", failure.line.value_or(0));
    if (failure.frame) absl::StrAppend(&line, " (", *failure.frame, ")");
    page.Line(line, failure.text.empty() ? "" : ": ", failure.text.substr(0, kLongestFailureText),
              failure.text.size() > kLongestFailureText ? "..." : "");
  }
  if (const int64_t more = answer.failure_count - std::ssize(answer.failures); more > 0) {
    page.Line("  ... ", more, " more");
  }
}

void WriteRerun(const InfoAnswer& answer, AnswerText& page) {
  constexpr std::pair<const char*, const char*> kSentences[] = {
      {"refocus_thread_divergence", "threads diverged: "},
      {"refocus_diverge_tasks", "tasks diverged: "},
      {"refocus_licence_verified", "licence verified: "},
      {"refocus_licence_reasons", "licence withheld: "},
      {"refocus_licence_unverifiable", "licence unverifiable: "},
      {"refocus_refused_reasons", "refused: "},
  };
  const Meta& meta = answer.meta;
  const std::optional<std::string> original = meta["refocus_of"].Text();
  if (!original) return;
  const std::optional<std::string> licence = meta["refocus_licence"].Text();
  page.Line("refocus-of: ", *original,
            "  verdict: ", meta["refocus_verdict"].Text().value_or("UNVERIFIED"),
            licence ? "  licence: " + *licence : "");
  if (const auto step = meta["refocus_diverge_index"].Int())
    page.Line("diverged at causal step ", *step);
  if (const auto step = meta["refocus_diverge_a"].Text()) page.Line("  original: ", *step);
  if (const auto step = meta["refocus_diverge_b"].Text()) page.Line("  rerun:    ", *step);
  for (const auto& [key, label] : kSentences) {
    if (const auto text = meta[key].Text(); text && !text->empty()) page.Line(label, *text);
    for (const std::string& sentence : meta[key].Texts()) page.Line(label, sentence);
  }
  if (const auto siblings = meta["refocus_siblings"].Int()) {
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
                           WriteSettings, WriteFingerprints, WriteBookkeeping, WriteLosses,
                           WriteTasks, WriteFailures, WriteRerun, WriteHotFunctions}) {
    write(answer, page);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
