#include "query/commands/diff/diff.h"

#include "query/base/status.h"
#include "query/command/typed_command.h"

namespace sensorium::query {
namespace {

ComparedRun Summarise(const Side& side, const std::optional<std::string>& task) {
  return {side.recording().header(), side.main_thread().id, side.recording().MainThreadIsInferred(),
          task};
}

absl::StatusOr<DiffAnswer> Diff(Recording& first, Recording& second,
                                const CompareOptions& options) {
  Side a(first);
  Side b(second);
  RunComparison comparison = CompareRuns(a, b, options);
  return DiffAnswer{StatusOf(comparison.verdict), Summarise(a, options.task),
                    Summarise(b, options.against ? options.against : options.task),
                    std::move(comparison)};
}

}  // namespace

Signature DiffRequest::Describe() {
  Parameter first = RunParameter(run_a);
  first.name = "run_a";
  first.placeholder = "RUN_A";
  Parameter task = TaskParameter(options.task);
  task.help = "Compare only this test case, and the threads that it started";
  return {
      "diff",
      "Say which verdicts and results differ between two runs, and where their calls first part",
      {first,
       {"run_b", &run_b, "The other run; with --against it may be left out", "RUN_B"},
       {"--context", &options.context, "Show this many common steps before a difference"},
       task,
       {"--against", &options.against,
        "Compare what lies under the --task case with what lies under this one", "NAME"},
       {"--values", &options.values,
        "Also find the first argument or result that differs, ignoring addresses"},
       {"--ignore-moves", &options.ignore_moves,
        "Take a function that only moved to another file as the same function"}},
      {"sensorium diff 20300102-0304 last --values",
       "sensorium diff last --task Cart.Member --against Cart.Guest"}};
}

absl::StatusOr<DiffAnswer> DiffRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--context", options.context, 0));
  if (options.against && !options.task) {
    return absl::InvalidArgumentError("--against " + *options.against +
                                      " needs --task, the case to compare it with");
  }
  if (!run_b && !options.against) {
    return absl::InvalidArgumentError(
        "diff needs a second run, or --task and --against for two cases of " + run_a);
  }
  return Ask(store, run_a, [&](Recording& first) {
    if (!run_b) return Diff(first, first, options);
    return Ask(store, *run_b, [&](Recording& second) { return Diff(first, second, options); });
  });
}

template std::unique_ptr<Command> MakeCommand<DiffRequest>();

}  // namespace sensorium::query
