#include "tools/cmake-sensorium/run/failure_reruns.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/protection/protection.h"
#include "rt/abi/control.h"
#include "tools/cmake-sensorium/convert/in_parallel.h"
#include "tools/cmake-sensorium/convert/retention/reruns.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// Nobody wants to wait for a longer test twice without having asked for it.
constexpr double kLongestTestSeconds = 60;
constexpr double kSecondsToStoreCases = 10;
constexpr uint64_t kLeastMemoryBytes = uint64_t{2} << 30;

struct Rerun {
  fs::path launch_dir;
  convert::LaunchRecord record;
  std::vector<abi::FailedCase> cases = {};
};

// A test that was killed has no hash to compare, and the input that one has read is gone.
bool CanBeRunAgain(const convert::LaunchRecord& record) {
  return record.verdict == "failed" && !record.stdin_consumed && record.end_ts != 0 &&
         record.end_ts - record.start_ts <= kLongestTestSeconds;
}

// Only the first failing cases by their tests' names are kept, so only those are run.
std::vector<Rerun> ChooseReruns(const fs::path& invocation_dir) {
  std::vector<Rerun> failed;
  for (const fs::path& entry : ListDirectory(invocation_dir)) {
    const absl::StatusOr<convert::LaunchRecord> record = convert::LoadLaunch(entry);
    if (record.ok() && CanBeRunAgain(*record)) failed.push_back({entry, *record});
  }
  std::ranges::sort(failed, {}, [](const Rerun& one) { return one.record.test_name; });
  size_t failing = 0;
  for (Rerun& rerun : failed) {
    if (failing >= abi::kFailingCases) break;
    for (const convert::Process& process : convert::ReadLaunch(rerun.launch_dir).processes) {
      failing += std::ranges::count_if(process.cut, [](auto& unit) { return unit.second.failing; });
      if (process.outline.header.end == abi::ProcessEnd::kNotSeen || !convert::NeedsRerun(process))
        continue;
      std::ranges::move(convert::FailedCasesOf(process), std::back_inserter(rerun.cases));
    }
  }
  std::erase_if(failed, [](const Rerun& one) { return one.cases.empty(); });
  return failed;
}

// Reruns that go on side by side share the room that the first runs left.
abi::Control ControlFor(const Rerun& rerun, size_t reruns) {
  const std::string first =
      ReadFile(rerun.launch_dir.parent_path() / abi::kControlFileName).value_or("");
  auto control = convert::ByteReader(first).Take<abi::Control>();
  control.max_bytes =
      (control.max_bytes - std::min(control.max_bytes, control.spool_bytes)) / reruns;
  control.spool_bytes = 0;
  control.undroppable_bytes = control.crowded_at = 0;
  std::copy_n(rerun.cases.begin(), std::min<size_t>(rerun.cases.size(), abi::kFailingCases),
              control.failed_cases);
  return control;
}

absl::Status Run(const Protection& protection, const Rerun& rerun, const abi::Control& control) {
  SENSORIUM_ASSIGN(const convert::CommandRecord test, convert::LoadCommand(rerun.launch_dir));
  const fs::path directory = rerun.launch_dir / convert::kRerunDirectory;
  SENSORIUM_TRY(CreateDirectories(directory, kPrivateDirectory));
  SENSORIUM_TRY(AppendToFile(directory / abi::kControlFileName,
                             {reinterpret_cast<const char*>(&control), sizeof control}));
  Command command = {.arguments = test.argv, .directory = test.cwd};
  for (const std::string& own : ChangedEnvironment({}))
    command.environment[own.substr(0, own.find('='))] = std::nullopt;
  for (const auto& [name, value] : test.environment) command.environment[name] = value;
  command.environment[abi::kSpoolVariable] = directory;
  command.environment[abi::kControlVariable] = directory / abi::kControlFileName;

  const std::chrono::duration<double> seconds(2 * (rerun.record.end_ts - rerun.record.start_ts) +
                                              kSecondsToStoreCases);
  const Limits limits = {.time = std::chrono::ceil<std::chrono::milliseconds>(seconds),
                         .memory_bytes = std::max(kLeastMemoryBytes, 2 * rerun.record.peak_bytes)};
  return protection.Run(command, directory, limits, [] { return false; }).status();
}

}  // namespace

void ExpectReruns(const fs::path& invocation_dir) {
  const UniqueFd file(open((invocation_dir / abi::kControlFileName).c_str(), O_WRONLY | O_CLOEXEC));
  const uint64_t yes = 1;
  // If this fails, every case is stored as it runs.
  std::ignore = pwrite(file.get(), &yes, sizeof yes, offsetof(abi::Control, reruns_failures));
}

void RerunFailures(const fs::path& invocation_dir) {
  const std::vector<Rerun> reruns = ChooseReruns(invocation_dir);
  if (reruns.empty() || InterruptSignal() != 0) return;
  const absl::StatusOr<Protection> protection = Protection::Choose();
  if (!protection.ok()) return;
  ShowProgress(absl::StrCat("storing ", reruns.size(), " failed test(s)"));
  convert::ForEachInParallel(reruns, [&](const Rerun& rerun) {
    Run(*protection, rerun, ControlFor(rerun, reruns.size())).IgnoreError();
  });
  ClearProgress();
}

}  // namespace sensorium::driver
