#include "query/commands/refocus/refocus.h"

#include <algorithm>
#include <cstdio>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/escape.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/sites.h"
#include "query/model/state/statements.h"

namespace sensorium::query {
namespace {

constexpr const char* kBlindSpots[] = {
    "child processes, beyond the calls of those with traces",
    "untraced threads and code",
    "files read or written, and sources that define no called function",
    "uncompared variables",
    "the clock and the network",
    "values",
    "timing",
    "scheduling",
    "the recorder's own effect on the program"};

std::string WholeTestCommand(const RefocusRequest& request, Recording& original) {
  Suggestion command("refocus", {original.header().reference});
  for (const std::string& spec : request.focus) command.Flag("--focus", spec);
  // With neither, the command would ask for nothing.
  const std::optional<std::string> build_dir =
      request.focus.empty() && !request.build_dir ? original.meta().build_dir : request.build_dir;
  return command.Flag("--window", request.window).Flag("-B", build_dir).Text();
}

bool RanOtherCases(Recording& recording, const std::string& task) {
  return std::ranges::any_of(recording.outline().tasks(),
                             [&](const auto& entry) { return entry.second.name != task; });
}

void CompareWithOriginal(const trace::Store& store, const RefocusRequest& request,
                         Recording& original, Recording& rerun, RefocusAnswer& answer) {
  answer.rerun = rerun.header();
  answer.rerun_process = rerun.meta();
  answer.line_rows = rerun.CountEvents(trace::EventKind::kLine);
  if (answer.line_rows > 0) {
    answer.line_rows_command =
        Suggestion("grep", {rerun.header().reference, ""}).Flag("--kind", "LINE").Text();
  }
  Side a(original);
  Side b(rerun);
  CompareOptions options;
  options.task = request.task;
  options.allow_repeated_task = true;
  answer.comparison = CompareRuns(a, b, options);
  if (answer.comparison.verdict == CompareVerdict::kRefused) return;

  Licence licence;
  CheckSources(original.details(), answer.plan.source_dir, licence);
  CheckEnvironment(store, original.details(), rerun.details(), licence);
  answer.exempt = licence.exempt;
  const std::optional<std::string> part =
      request.task && RanOtherCases(original, *request.task) ? request.task : std::nullopt;
  if (answer.comparison.verdict == CompareVerdict::kDiverged) {
    answer.possible_causes = licence.reasons;
    if (part) answer.whole_test_command = WholeTestCommand(request, original);
    return;
  }
  if (request.task) {
    licence.verified.push_back(
        absl::StrCat("the calls of ", *request.task, ", and of no other case"));
  }
  CheckThreads(original.meta(), rerun.meta(), part, licence);
  answer.children = CheckChildren(original, rerun, part, licence);
  CheckOutput(original, rerun, part, licence);
  CheckExit(original, rerun, part, licence);
  if (!original.meta().Has(trace::Capability::kStdin)) {
    licence.unverifiable.emplace_back("stdin: whether the original read it was not witnessed");
  }
  answer.licence = std::move(licence);
}

// A rerun without a build has only the statements that were compiled into the program before.
absl::Status CheckFocusWasCompiledIn(const trace::Store& store, const RefocusRequest& request,
                                     const RerunTraces& traces, bool was_rebuilt) {
  std::vector<trace::ResolvedRun> runs = traces.counterparts;
  for (const std::string& id : traces.others) runs.push_back({{id, store.TracePath(id)}, id, {}});
  std::set<std::string> called;
  std::set<std::string> focused;
  for (const trace::ResolvedRun& run : runs) {
    const auto rerun = Recording::Open(run);
    if (!rerun.ok()) return absl::OkStatus();  // The comparison says what is wrong with it.
    const Statements statements(**rerun);
    for (const std::string& spec : request.focus) {
      for (const int64_t code_id : SelectAsFocus(**rerun, spec)) {
        called.insert(spec);
        if (statements.IsFocused(code_id)) focused.insert(spec);
      }
    }
  }
  for (const std::string& spec : request.focus) {
    if (runs.empty() || focused.contains(spec) || (was_rebuilt && !called.contains(spec))) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "the rerun, ", runs.front().run.id, ", has no statements of '", spec,
        "', and is UNVERIFIED: ",
        !called.contains(spec) ? "it called no function of that name; check the spelling"
        : was_rebuilt
            ? "the copy that ran was not compiled in the shadow tree; build it as part of the "
              "project"
            : absl::StrCat(
                  "they were never compiled in. Build the program with the flags of `",
                  text::ShellCommand({"cmake-sensorium", "flags", "--compile", "--focus", spec}),
                  "`, and record it again")));
  }
  return absl::OkStatus();
}

absl::StatusOr<RefocusAnswer> Refocus(const trace::Store& store, const RefocusRequest& request,
                                      Recording& original) {
  RefocusAnswer answer;
  SENSORIUM_ASSIGN(answer.plan,
                   PlanRerun(original, {original.header().id, request.focus, request.window,
                                        request.task, request.build_dir}));
  std::vector<std::string>& command = answer.plan.command;
  if (const auto limit = std::ranges::find(command, "--stop-after");
      request.seconds_of_hang && command.end() - limit > 1) {
    limit[1] = absl::StrCat(*request.seconds_of_hang);
  }
  answer.original = original.header();
  answer.original_process = original.meta();
  answer.task = request.task;
  answer.blind_spots.assign(std::begin(kBlindSpots), std::end(kBlindSpots));

  Licence sources;
  CheckSources(original.details(), answer.plan.source_dir, sources);
  if (!request.is_quiet) std::fputs(Announcement(answer.plan, sources).c_str(), stderr);
  SENSORIUM_ASSIGN(const RerunTraces traces, Rerun(store, original, answer.plan));
  if (!request.is_quiet)
    SENSORIUM_TRY(CheckFocusWasCompiledIn(store, request, traces, answer.plan.Rebuilds()));
  answer.siblings = traces.others;

  if (traces.counterparts.size() == 1) {
    SENSORIUM_ASSIGN(const auto rerun, Recording::Open(traces.counterparts.front()));
    CompareWithOriginal(store, request, original, *rerun, answer);
    for (Recording* recording : {&original, rerun.get()}) {
      SENSORIUM_TRY(recording->reader().status());
    }
  } else {
    std::vector<std::string> ids;
    for (const trace::ResolvedRun& run : traces.counterparts) ids.push_back(run.run.id);
    answer.comparison.verdict = CompareVerdict::kRefused;
    answer.comparison.refusals.push_back(
        absl::StrCat("the rerun left ",
                     ids.empty() ? "no trace" : "several traces (" + absl::StrJoin(ids, ", ") + ")",
                     " in the original's place, ", original.meta().place.value_or("?")));
  }
  StampTraces(store, traces.counterparts, answer);
  answer.status = StatusOf(answer.comparison.verdict);
  return answer;
}

}  // namespace

Signature RefocusRequest::Describe() {
  Parameter only = TaskParameter(task);
  only.help = "Rerun only this test case, and compare only its streams";
  return {
      "refocus",
      "Rebuild with a deeper focus, run the same test again, and say whether it was the same "
      "execution",
      {RunParameter(run),
       {.name = "--focus",
        .target = &focus,
        .help =
            "Also record each statement of fn, ns::fn, ns::Class, ns or file.cpp:fn; repeatable",
        .placeholder = "SPEC",
        .required = true},
       {"--window", &window,
        "Record statements only while this function runs (default: the original's)", "QUALNAME"},
       only,
       {"--build-dir", &build_dir, "Rerun in this build tree, of another checkout", "DIR", "-B"}},
      {"sensorium refocus last --focus Cart::total",
       "sensorium refocus ci/20300102-030405-a1b2c3.db -B build --task Cart.Adds --focus Cart"},
      Effect::kExecutes};
}

absl::StatusOr<RefocusAnswer> RefocusRequest::Run(const trace::Store& store) const {
  if (focus.empty() && !window && !task && !build_dir && !is_quiet) {
    return absl::InvalidArgumentError(
        "refocus needs --focus, with a function whose statements are to be recorded");
  }
  return Ask(store, run, [&](Recording& original) { return Refocus(store, *this, original); });
}

template std::unique_ptr<Command> MakeCommand<RefocusRequest>();

}  // namespace sensorium::query
