#include "query/commands/refocus/rerun.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/base/process.h"
#include "query/base/programs.h"
#include "query/base/words.h"
#include "query/commands/diff/side.h"
#include "query/model/rerun_obstacle.h"
#include "query/trace/redact/redaction.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

constexpr size_t kLongestComplaint = 3000;
// Tells the traces of this rerun from those of another that goes on at the same time.
constexpr char kRerunVariable[] = "SENSORIUM_RERUN";

// With a word's position after it, gives that word of the original's command.
constexpr char kArgumentVariable[] = "SENSORIUM_SECRET_ARGUMENT_";

absl::Status Refusal(Recording& original, const std::string& reason,
                     const std::vector<std::string>& focus, bool in_its_directory = true) {
  std::optional<std::string> command =
      original.language().RerecordCommand(original.meta(), {.focus = focus});
  if (command && !in_its_directory) {
    static const RE2 kChangeOfDirectory("^cd .* && cmake-sensorium ", RE2::Latin1);
    RE2::Replace(&*command, kChangeOfDirectory, "cmake-sensorium ");
  }
  return absl::FailedPreconditionError(
      absl::StrCat("cannot refocus ", original.header().id, ": ", reason,
                   "; nothing was re-run. Record a fresh, UNVERIFIED trace with",
                   command ? ": " + *command : " the recorder that made this one"));
}

fs::path SourceDirectoryOf(const fs::path& build_dir) {
  static const RE2 kHome(R"((?m)^CMAKE_HOME_DIRECTORY:INTERNAL=([^\r\n]*))", RE2::Latin1);
  std::string source_dir = build_dir;
  RE2::PartialMatch(ReadFile(build_dir / "CMakeCache.txt").value_or(""), kHome, &source_dir);
  return source_dir;
}

// The directory that stands to the other checkout as the original's did to its own.
fs::path DirectoryIn(const fs::path& build_dir, const fs::path& source_dir,
                     const trace::RunMeta& meta) {
  const fs::path directory = meta.driver_cwd.value_or("");
  for (const auto& [old, base] : {std::pair(meta.build_dir, build_dir), {meta.root, source_dir}}) {
    const fs::path old_base = old.value_or("");
    if (old_base.empty() || !IsWithin(directory, old_base)) continue;
    const fs::path moved = Normalized(base / directory.lexically_relative(old_base));
    if (IsDirectory(moved)) return moved;
  }
  return Normalized(".");
}

std::set<std::string> RunIds(const trace::Store& store) {
  std::set<std::string> ids;
  for (const trace::StoredRun& run : store.ListRuns().value_or(std::vector<trace::StoredRun>())) {
    ids.insert(run.id);
  }
  return ids;
}

// The program gets the kind of output that it had, which decides its buffering and its colours.
absl::StatusOr<CapturedOutput> RunDriver(sensorium::Command command, Recording& original) {
  command.on_terminal = original.meta().on_terminal;
  command.discard_stdout =
      !command.on_terminal && !original.reader().OutputByStream().contains("merged");
  const InterruptScope interruptible;  // The driver still converts what it recorded.
  return CaptureOutput(std::move(command), 16 * kLongestComplaint);
}

// What the driver said, on one line and without the progress that it shows a terminal.
std::string Complaint(std::string text) {
  static const RE2 kNoise(R"((?m)^.*\r\x1b\[K|^sensorium: (?:error: )?|\.\s*\z)", RE2::Latin1);
  RE2::GlobalReplace(&text, kNoise, "");
  RE2::GlobalReplace(&text, kNoise, "");
  const std::vector<std::string> lines =
      absl::StrSplit(text::WithoutColours(text), absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  return text::Clipped(absl::StrJoin(lines, " | ",
                                     [](std::string* out, const std::string& line) {
                                       absl::StrAppend(out, absl::StripAsciiWhitespace(line));
                                     }),
                       kLongestComplaint);
}

// Only its digest can tell that a variable holds the withheld word, or the withheld part of it.
std::optional<std::string> FindWithheldWord(const std::string& stored, int64_t position,
                                            const trace::RedactionStamp& stamp,
                                            const trace::Store& store) {
  const trace::Environment environment = trace::CurrentEnvironment();
  const std::optional<trace::RedactionKey> key = trace::RedactionKey::Load(store.root());
  const std::optional<std::string>& digest = stamp.command.at(position);
  if (!key || !digest || key->Id() != stamp.key_id) {
    const auto given = environment.find(absl::StrCat(kArgumentVariable, position));
    return given == environment.end() ? std::nullopt : std::optional(given->second);
  }
  for (const auto& [name, value] : environment) {
    for (const std::string& word :
         {value, absl::StrReplaceAll(stored, {{trace::kRedactedMarker, value}})}) {
      if (key->Digest(word) == digest) return word;
    }
  }
  return std::nullopt;
}

// The command with the words that redaction took from the original's. An error names one of them.
absl::StatusOr<std::vector<std::string>> WithWithheldWords(std::vector<std::string> command,
                                                           const Recording& original,
                                                           const trace::Store& store) {
  const std::vector<std::string>& stored = original.meta().driver_command;
  const trace::RedactionStamp& stamp = original.details().stamp();
  auto next = command.begin();
  for (int64_t position = 0; position < std::ssize(stored); ++position) {
    if (!stamp.command.contains(position)) continue;
    const auto place = std::find(next, command.end(), stored[position]);
    if (place == command.end()) continue;  // The rerun does without it.
    const auto word = FindWithheldWord(stored[position], position, stamp, store);
    if (!word) {
      return absl::FailedPreconditionError(absl::StrCat(
          "it needs argument ", position, " of its command, ", text::ShellWord(stored[position]),
          ", which holds a secret and was not stored (set ", kArgumentVariable, position,
          " to that whole argument, as it was, and refocus again)"));
    }
    *place = *word;
    next = place + 1;
  }
  return command;
}

// How well a process of the rerun stands for the original.
enum class Likeness : uint8_t { kNone, kSamePlace, kSameCase, kSamePlaceAndCase };

bool HasRunCase(const trace::ResolvedRun& run, const std::string& name) {
  const auto recording = Recording::Open(run);
  return recording.ok() &&
         std::ranges::any_of((*recording)->outline().tasks(),
                             [&](const auto& entry) { return entry.second.name == name; });
}

// A harness that forks for each case has fewer children when one case runs, so their numbers
// change.
Likeness LikenessOf(const trace::ResolvedRun& run, const trace::RunMeta& meta,
                    const trace::RunMeta& original, const std::optional<std::string>& only_case) {
  const auto without_numbers = [](const trace::RunMeta& of) {
    std::string place = of.place.value_or("");
    RE2::GlobalReplace(&place, R"(#\d+)", "");
    return place;
  };
  if (meta.ctest_test != original.ctest_test || meta.run_by_build != original.run_by_build ||
      without_numbers(meta) != without_numbers(original)) {
    return Likeness::kNone;
  }
  const bool has_case = only_case && HasRunCase(run, *only_case);
  if (meta.place != original.place) return has_case ? Likeness::kSameCase : Likeness::kNone;
  return has_case ? Likeness::kSamePlaceAndCase : Likeness::kSamePlace;
}

}  // namespace

absl::StatusOr<RerunPlan> PlanRerun(Recording& original, const lang::Rerun& wanted) {
  const trace::RunMeta& meta = original.meta();
  if (const auto reason = ObstacleToRerun(original))
    return Refusal(original, *reason, wanted.focus);
  RerunPlan plan = {.command = {},
                    .directory = meta.driver_cwd.value_or(""),
                    .source_dir = meta.root,
                    .focus = meta.focus,
                    .window = wanted.window ? wanted.window : meta.window,
                    .only_case = wanted.task};
  lang::Rerun rerun = wanted;
  if (wanted.build_dir) {
    if (!plan.source_dir) {
      return Refusal(original, "it was recorded by exec, which has no build tree for -B to replace",
                     wanted.focus);
    }
    const fs::path build_dir = Normalized(*wanted.build_dir);
    rerun.build_dir = build_dir;
    plan.source_dir = SourceDirectoryOf(build_dir);
    plan.directory = DirectoryIn(build_dir, *plan.source_dir, meta);
  } else if (!IsDirectory(plan.directory)) {
    return Refusal(original,
                   absl::StrCat("its cwd ", plan.directory,
                                " is gone (name the build tree of another checkout with -B)"),
                   wanted.focus, /*in_its_directory=*/false);
  }
  if (wanted.task) {
    std::vector<std::string> reasons;
    SelectTasks(Side(original), "the original", *wanted.task, /*allow_several=*/true, reasons);
    if (!reasons.empty()) return Refusal(original, reasons.front(), wanted.focus);
  }
  for (const std::string& spec : wanted.focus) {
    if (std::ranges::count(plan.focus, spec) == 0) plan.focus.push_back(spec);
  }
  rerun.focus = plan.focus;
  rerun.window = plan.window;
  plan.command =
      original.language().RerunCommand(meta, rerun).value_or(std::vector<std::string>{""});
  if (FindDriver(plan.command.front()).empty()) {
    return Refusal(original, plan.command.front() + " is neither beside sensorium nor on PATH",
                   wanted.focus);
  }
  return plan;
}

absl::StatusOr<sensorium::Command> DriverFor(const trace::Store& store, Recording& original,
                                             const RerunPlan& plan) {
  absl::StatusOr<std::vector<std::string>> arguments =
      WithWithheldWords(plan.command, original, store);
  if (!arguments.ok())
    return Refusal(original, std::string(arguments.status().message()), plan.focus);
  sensorium::Command command = {
      .arguments = *std::move(arguments),
      .directory = plan.directory,
      .environment = {{"SENSORIUM_DIR", store.root()}, {"PWD", plan.directory}}};
  for (const auto& [name, value] : trace::CurrentEnvironment()) {
    if (name.starts_with(kArgumentVariable)) command.environment[name] = std::nullopt;
  }
  command.arguments.front() = FindDriver(plan.command.front());
  return command;
}

absl::Status RefusalOfDriver(Recording& original, const std::string& output) {
  return Refusal(original, Complaint(output), {});
}

absl::StatusOr<RerunTraces> Rerun(const trace::Store& store, Recording& original,
                                  const RerunPlan& plan) {
  SENSORIUM_ASSIGN(sensorium::Command command, DriverFor(store, original, plan));
  const std::set<std::string> before = RunIds(store);
  const std::string token = trace::NewRunId(std::chrono::system_clock::now());
  command.environment[kRerunVariable] = token;
  const absl::StatusOr<CapturedOutput> ran = RunDriver(std::move(command), original);
  if (!ran.ok()) return Refusal(original, std::string(ran.status().message()), {});

  std::vector<std::pair<trace::ResolvedRun, Likeness>> runs;
  Likeness best = Likeness::kSamePlace;
  for (const std::string& id : RunIds(store)) {
    if (before.contains(id)) continue;
    const trace::ResolvedRun run = {{id, store.TracePath(id)}, id, {}};
    const auto reader = trace::TraceFile::Open(run.run.path);
    if (!reader.ok()) continue;
    const trace::RunMeta& meta = (*reader)->meta();
    if (meta.refocus_of != original.header().id) continue;
    const trace::Environment& environment = (*reader)->details().env;
    if (environment.contains(kRerunVariable) && environment.at(kRerunVariable) != token) continue;
    runs.emplace_back(run, LikenessOf(run, meta, original.meta(), plan.only_case));
    best = std::max(best, runs.back().second);
  }
  RerunTraces traces;
  for (const auto& [run, likeness] : runs) {
    if (likeness == best) {
      traces.counterparts.push_back(run);
    } else {
      traces.others.push_back(run.run.id);
    }
  }
  if (traces.counterparts.empty() && ran->status.code == kDriverFailure) {
    return RefusalOfDriver(original, ran->text);
  }
  return traces;
}

}  // namespace sensorium::query
