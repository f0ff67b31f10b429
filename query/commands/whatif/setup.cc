#include "query/commands/whatif/setup.h"

#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/base/utf8.h"
#include "query/commands/refocus/licence.h"

namespace sensorium::query {
namespace {

constexpr char kExperimentsDirectory[] = "experiments";

// A program that the build runs has no launcher, so it gets what it had from its trace.
experiment::TestCommand CommandInTrace(const trace::RunMeta& meta) {
  experiment::TestCommand test = {{.arguments = meta.argv, .directory = meta.cwd.value_or("")}};
  test.command.arguments.resize(std::max<size_t>(meta.argv.size(), 1));
  test.command.arguments.front() = meta.exe.value_or("");
  return test;
}

std::optional<std::string> ChangeOfSources(Recording& original, const RerunPlan& plan) {
  Licence sources;
  CheckSources(original.details(), plan.source_dir, sources);
  for (const std::string& reason : sources.reasons) {
    if (absl::StrContains(reason, "changed")) return reason;
  }
  return std::nullopt;
}

}  // namespace

// Its files are as private as spools. Those that a killed command left are removed here.
absl::Status ExperimentSetup::MakeDirectory(const trace::Store& store) {
  const fs::path parent = store.root() / kExperimentsDirectory;
  SENSORIUM_TRY(CreateDirectories(parent, kPrivateDirectory));
  const UniqueFd creating = LockDirectory(parent);
  for (const fs::path& other : ListDirectory(parent)) {
    if (TryLockDirectory(other).valid()) RemoveAll(other).IgnoreError();
  }
  directory_ = Resolved(parent) / trace::NewRunId(std::chrono::system_clock::now());
  SENSORIUM_TRY(CreateDirectories(directory_, kPrivateDirectory));
  lock_ = LockDirectory(directory_);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<ExperimentSetup>> ExperimentSetup::Prepare(
    const trace::Store& store, Recording& original, const std::optional<trace::Task>& task,
    const std::optional<FailedTest>& failed, const std::optional<std::string>& build_dir) {
  const trace::RunMeta& meta = original.meta();
  if (meta.untraced)
    return absl::FailedPreconditionError("that test ran no traced code, so nothing can be changed");
  std::unique_ptr<ExperimentSetup> setup(new ExperimentSetup(original));
  SENSORIUM_ASSIGN(setup->plan_,
                   PlanRerun(original, {original.header().id, {}, {}, {}, build_dir}));
  setup->source_change_ = ChangeOfSources(original, setup->plan_);
  SENSORIUM_ASSIGN(Protection protection, Protection::Choose());
  SENSORIUM_TRY(setup->MakeDirectory(store));
  SENSORIUM_ASSIGN(sensorium::Command driver, DriverFor(store, original, setup->plan_));
  ShowStatus("building");
  SENSORIUM_ASSIGN(setup->held_,
                   experiment::HeldTest::Start(std::move(driver), meta.ctest_test.value_or(""),
                                               setup->directory_ / "driver"));
  ShowStatus("");
  std::optional<experiment::TestCommand> test = setup->held_->test();
  if (!test && meta.run_by_build && !build_dir && IsFile(meta.exe.value_or("")))
    test = CommandInTrace(meta);
  if (InterruptSignal() != 0) return absl::CancelledError("interrupted while building");
  if (!test) return RefusalOfDriver(original, setup->held_->DriverOutput());

  experiment::Subject subject = experiment::Subject::Of(store, original, task, failed);
  subject.lines_may_have_moved = setup->source_change_.has_value();
  setup->runner_ = std::make_unique<experiment::Runner>(std::move(protection), *std::move(test),
                                                        std::move(subject), setup->directory_);
  return setup;
}

ExperimentSetup::~ExperimentSetup() {
  held_.reset();
  if (!directory_.empty()) RemoveAll(directory_).IgnoreError();
  ShowStatus("");
}

std::string ExperimentSetup::ShortPathOf(const std::string& file) const {
  const fs::path root = Resolved(plan_.source_dir.value_or("/"));
  return AsUtf8(plan_.source_dir && IsWithin(file, root)
                    ? fs::path(file).lexically_relative(root).string()
                    : ShortPath(original_, file));
}

Parameter BuildDirParameter(std::optional<std::string>& build_dir) {
  return {"--build-dir", &build_dir, "Run it in this build tree, of another checkout", "DIR", "-B"};
}

void ShowStatus(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0)
    WriteAll(STDERR_FILENO, absl::StrCat("\r\x1b[K", text.empty() ? "" : "sensorium: ", text));
}

}  // namespace sensorium::query
