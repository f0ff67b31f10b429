// `sensorium runs`: the traces in the store, grouped by the invocation that made them.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/model/language/language.h"
#include "query/model/languages.h"
#include "query/model/recording.h"
#include "query/trace/store/run_index.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

// How a rerun compared with the run that it repeated.
struct RerunSummary {
  std::string original;
  std::string verdict;
  std::optional<std::string> licence;
  std::optional<int64_t> points;  // Checks that agreed, or grounds for withholding.
};

struct RunEntry {
  std::string id;
  std::optional<std::string> problem;  // Why it cannot be read; the rest is then unknown.
  Process process;
  std::optional<std::string> subject;  // Shown in place of the command.
  int64_t events = 0;
  bool incomplete = false;
  std::optional<std::string> snapshot_of;
  std::optional<RerunSummary> refocus;
};

// The traces of one invocation, or a lone trace without one.
struct RunGroup {
  std::optional<std::string> invocation;
  std::vector<std::string> command;
  std::optional<Process> ending;  // Of that command, if it was waited for.
  bool may_be_abridged = false;
  std::vector<RunEntry> entries;
  int64_t omitted = 0;
  int64_t omitted_failures = 0;
};

struct RunsAnswer {
  ExitStatus status = ExitStatus::kYes;
  int64_t traces_in_store = 0;
  std::vector<RunGroup> groups;
  std::string unabridged;  // The command that omits nothing.
};

struct RunsRequest {
  Signature Describe();
  absl::StatusOr<RunsAnswer> Run(const trace::Store& store) const;

  bool all = false;
  bool failed = false;
  std::optional<int64_t> last;
};

namespace {

// An invocation with more processes than this shows its failures and a few of the others.
constexpr size_t kMostMembersShown = 12;
constexpr size_t kFewestMembersShown = 3;

std::optional<RerunSummary> RefocusOf(const trace::RefocusVerdict& meta) {
  if (!meta.refocus_of) return std::nullopt;
  const auto& points = meta.refocus_licence == "granted" ? meta.refocus_licence_verified
                                                         : meta.refocus_licence_reasons;
  return RerunSummary{*meta.refocus_of, meta.refocus_verdict.value_or("UNVERIFIED"),
                      meta.refocus_licence,
                      points.is_recorded ? std::optional(std::ssize(points)) : std::nullopt};
}

// A group of just this run.
RunGroup ReadRun(const trace::StoredRun& run, trace::RunIndex& index) {
  RunGroup group;
  RunEntry& entry = group.entries.emplace_back();
  entry.id = run.id;
  const auto [status, meta, events] = index.Of(run);
  const absl::StatusOr<const lang::Language*> known = status.ok() ? lang::LanguageOf(meta) : status;
  if (!known.ok()) {
    entry.problem = std::string(known.status().message());
    return group;
  }
  entry.events = events;
  entry.process = meta;
  if (const auto& exe = meta.exe; exe && !entry.process.argv.empty()) {
    entry.process.argv.front() = std::filesystem::path(*exe).filename();
  }
  entry.incomplete = meta.incomplete;
  entry.snapshot_of = meta.SnapshotOf();
  entry.refocus = RefocusOf(meta);
  group.invocation = meta.invocation;
  const lang::Language& language = **known;
  entry.subject = language.Subject(meta);
  group.command = language.InvocationCommand(meta);
  group.ending = language.InvocationEnding(meta);
  group.may_be_abridged = language.HasVerdicts();
  return group;
}

// Each invocation takes the place of its first member.
std::vector<RunGroup> MergeInvocations(std::vector<RunGroup> singles) {
  std::vector<RunGroup> groups;
  std::map<std::string, size_t> place_of;
  for (RunGroup& single : singles) {
    size_t place = groups.size();
    if (single.invocation) place = place_of.emplace(*single.invocation, place).first->second;
    if (place == groups.size()) {
      groups.push_back(std::move(single));
    } else {
      if (!groups[place].ending) groups[place].ending = single.ending;
      groups[place].entries.push_back(std::move(single.entries.front()));
    }
  }
  return groups;
}

bool NeedsAttention(const RunEntry& entry) { return entry.process.failed || entry.incomplete; }

void Abridge(RunGroup& group) {
  if (!group.may_be_abridged || group.entries.size() <= kMostMembersShown) return;
  const size_t troubled = std::ranges::count_if(group.entries, NeedsAttention);
  size_t troubled_room = kMostMembersShown;
  size_t other_room = kFewestMembersShown - std::min(troubled, kFewestMembersShown);
  for (RunEntry& entry : std::exchange(group.entries, {})) {
    size_t& room = NeedsAttention(entry) ? troubled_room : other_room;
    if (room > 0) {
      --room;
      group.entries.push_back(std::move(entry));
    } else {
      ++group.omitted;
      group.omitted_failures += entry.process.failed ? 1 : 0;
    }
  }
}

constexpr size_t kLongestCommand = 200;

std::string CommandText(const std::vector<std::string>& argv) {
  std::string command = text::ShellCommand(argv);
  return command.size() > kLongestCommand ? command.substr(0, kLongestCommand) + "..." : command;
}

std::string RefocusFlags(const RerunSummary& refocus) {
  std::string flags = absl::StrCat("refocus-of:", refocus.original, ",verdict:", refocus.verdict);
  if (refocus.licence) {
    absl::StrAppend(&flags, "(", *refocus.licence,
                    refocus.points ? absl::StrCat(":", *refocus.points, ",see-info)")
                                   : ",points-not-recorded)");
  }
  return flags;
}

std::string EntryText(const RunEntry& entry) {
  if (entry.problem) return absl::StrCat(entry.id, "  not readable: ", *entry.problem);
  const Process& process = entry.process;
  std::string row = absl::StrCat(
      entry.id, "  exit:", ExitText(process), "  events:", entry.events, "  ",
      entry.subject.value_or("cmd: " + (process.argv.empty() ? "?" : CommandText(process.argv))));
  std::vector<std::string> flags;
  if (entry.incomplete) flags.emplace_back("INCOMPLETE");
  if (entry.snapshot_of) flags.push_back("snapshot-of:" + *entry.snapshot_of);
  if (entry.refocus) flags.push_back(RefocusFlags(*entry.refocus));
  if (!flags.empty()) absl::StrAppend(&row, "  [", absl::StrJoin(flags, ","), "]");
  if (process.parent_run) {
    row += "  child";
  } else if (process.ctest_test) {
    absl::StrAppend(&row, "  test: ", *process.ctest_test, " (",
                    process.ctest_verdict.value_or("no verdict"), ")");
  }
  if (process.mpi_rank) absl::StrAppend(&row, "  rank ", *process.mpi_rank);
  return row;
}

}  // namespace

Signature RunsRequest::Describe() {
  return {"runs",
          "List the recorded runs",
          {{"--all", &all, "List every process of a large invocation"},
           {"--failed", &failed, "Only the runs that failed"},
           {"--last", &last, "Only the newest N"}},
          {"sensorium runs --failed --last 5"}};
}

absl::StatusOr<RunsAnswer> RunsRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--last", last.value_or(1), 1));
  SENSORIUM_ASSIGN(const std::vector<trace::StoredRun> runs, store.ListRuns());

  trace::RunIndex index(store);
  std::vector<RunGroup> singles;
  for (const trace::StoredRun& run : std::views::reverse(runs)) {
    if (std::ssize(singles) == last) break;
    RunGroup single = ReadRun(run, index);
    if (!failed || single.entries.front().process.failed) singles.push_back(std::move(single));
  }
  std::ranges::reverse(singles);

  RunsAnswer answer;
  answer.status = singles.empty() ? ExitStatus::kNo : ExitStatus::kYes;
  answer.traces_in_store = std::ssize(runs);
  answer.groups = MergeInvocations(std::move(singles));
  if (!all) std::ranges::for_each(answer.groups, Abridge);
  answer.unabridged = absl::StrCat("sensorium runs --all", failed ? " --failed" : "",
                                   last ? absl::StrCat(" --last ", *last) : "");
  return answer;
}

std::string ToText(const RunsAnswer& answer) {
  AnswerText page;
  if (answer.traces_in_store == 0) {
    page.Line("no traces recorded");
  } else if (answer.groups.empty()) {
    page.Line("no failure is on record among ", answer.traces_in_store, " trace(s)");
  }
  for (const RunGroup& group : answer.groups) {
    if (group.invocation) {
      page.Line("invocation ", *group.invocation, ": ", CommandText(group.command),
                group.ending ? "  exit:" + ExitAndBasis(*group.ending) : "");
    }
    for (const RunEntry& entry : group.entries) {
      page.Line(group.invocation ? "  " : "", EntryText(entry));
    }
    if (group.omitted > 0) {
      page.Line(
          "  ... ", group.omitted, " more",
          group.omitted_failures > 0 ? absl::StrCat(" (", group.omitted_failures, " failed)") : "",
          "; continue with: ", answer.unabridged);
    }
  }
  return std::move(page).Text();
}

static void Describe(const RerunSummary& refocus, JsonObject& out) {
  out.Type("RerunSummary", "How a rerun compared with the run that it repeated");
  out.Field("original", refocus.original);
  out.Field("verdict", refocus.verdict);
  out.Field("licence", refocus.licence);
  out.Field("points", refocus.points, "Checks that agreed, or grounds for withholding");
}

static void Describe(const RunEntry& entry, JsonObject& out) {
  const bool is_read = !entry.problem;
  out.Type("RunEntry", "One trace of the store");
  out.Field("id", entry.id);
  out.Field("problem", entry.problem, "Why it cannot be read");
  out.Field("process", is_read ? &entry.process : nullptr);
  out.Field("subject", entry.subject, "What it ran, where its command says little");
  out.Field("events", is_read ? &entry.events : nullptr);
  out.Field("incomplete", is_read ? &entry.incomplete : nullptr);
  out.Field("snapshot_of", entry.snapshot_of, "The run of a program that was still running");
  out.Field("refocus", entry.refocus);
}

static void Describe(const RunGroup& group, JsonObject& out) {
  out.Type("RunGroup", "The traces of one invocation, or a lone trace");
  out.Field("invocation", group.invocation);
  out.Sparse("command", group.command);
  out.Field("ending", group.ending, "Of that command");
  out.Field("runs", group.entries);
  out.Field("omitted", group.omitted);
  out.Field("omitted_failures", group.omitted_failures);
}

void Describe(const RunsAnswer& answer, JsonObject& out) {
  out.Type("RunsAnswer", "The recorded runs");
  out.Field("traces_in_store", answer.traces_in_store);
  out.Field("groups", answer.groups);
  out.Sparse("unabridged_command", answer.unabridged, "Lists the runs that a group omits");
}

template std::unique_ptr<Command> MakeCommand<RunsRequest>();

}  // namespace sensorium::query
