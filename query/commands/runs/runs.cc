#include "query/commands/runs/runs.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/language/language.h"
#include "query/model/languages.h"
#include "query/trace/store/run_index.h"

namespace sensorium::query {
namespace {

// An invocation with more processes than this shows its failures and a few of the others.
constexpr size_t kMostMembersShown = 12;
constexpr size_t kFewestMembersShown = 3;

std::optional<Refocus> RefocusOf(const trace::RefocusVerdict& meta) {
  if (!meta.refocus_of) return std::nullopt;
  const auto& points = meta.refocus_licence == "granted" ? meta.refocus_licence_verified
                                                         : meta.refocus_licence_reasons;
  return Refocus{*meta.refocus_of, meta.refocus_verdict.value_or("UNVERIFIED"),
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
    const size_t place = single.invocation
                             ? place_of.emplace(*single.invocation, groups.size()).first->second
                             : groups.size();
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

template std::unique_ptr<Command> MakeCommand<RunsRequest>();

}  // namespace sensorium::query
