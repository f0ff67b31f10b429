#include "tools/cmake-sensorium/run/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/trace/store/leftovers.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"
#include "tools/cmake-sensorium/records/output_log.h"
#include "tools/cmake-sensorium/records/proc_files.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// A launcher that has lost its parent kills its command well within this time.
constexpr std::chrono::seconds kLauncherPatience(5);
constexpr char kBuildLaunch[] = "build";

bool WaitForLaunchers(const fs::path& invocation_dir) {
  const auto deadline = std::chrono::steady_clock::now() + kLauncherPatience;
  for (const fs::path& launch : ListDirectory(invocation_dir)) {
    while (IsDirectory(launch) && !TryLockDirectory(launch).valid()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  return true;
}

std::string FailedProgramIn(const fs::path& launch_dir) {
  const convert::Launch launch = convert::ReadLaunch(launch_dir);
  const auto failed = std::ranges::find_if(launch.processes, &convert::Process::failed);
  return failed == launch.processes.end() ? "" : fs::path(failed->exe).filename().string();
}

}  // namespace

Invocation::Invocation(const trace::Store& store, fs::path directory, UniqueFd lock,
                       const convert::InvocationRecord& record)
    : directory_(std::move(directory)),
      lock_(std::move(lock)),
      max_bytes_(record.max_bytes),
      stop_after_(record.stop_after),
      converter_(directory_, store.root()) {}

absl::StatusOr<std::unique_ptr<Invocation>> Invocation::Start(const trace::Store& store,
                                                              convert::InvocationRecord record) {
  if (const auto note = trace::NoteOnLeftoverSpools(store)) Say(*note);
  record.id = trace::NewRunId(std::chrono::system_clock::now());
  record.driver_pid = getpid();
  record.driver_start = convert::StartTimeOf(getpid()).value_or(0);
  const fs::path directory = store.SpoolsDirectory() / record.id;
  SENSORIUM_TRY(CreateDirectories(directory.parent_path(), kPrivateDirectory));
  // ClaimLeftover takes this lock too, so it never sees the directory before it is locked.
  const UniqueFd creating = LockDirectory(directory.parent_path());
  SENSORIUM_TRY(CreateDirectories(directory, kPrivateDirectory));
  UniqueFd lock = LockDirectory(directory);
  if (absl::Status status = convert::CreateInvocation(directory, record); !status.ok()) {
    RemoveAll(directory).IgnoreError();
    if (!absl::IsResourceExhausted(status)) return status;
    return Problem(std::string(status.message()),
                   "Make room, or set SENSORIUM_DIR to another disk.");
  }
  return std::unique_ptr<Invocation>(new Invocation(store, directory, std::move(lock), record));
}

absl::StatusOr<BuildObserver> Invocation::ObserveBuild() {
  const fs::path launch_dir = directory_ / kBuildLaunch;
  build_.is_build = true;
  build_.start_ts = SecondsSinceEpoch();
  build_.stdin_watched = true;  // It reads /dev/null.
  SENSORIUM_TRY(CreateDirectories(launch_dir, kPrivateDirectory));
  SENSORIUM_TRY(convert::SaveLaunch(launch_dir, build_));
  const auto log =
      std::make_shared<convert::OutputLogWriter>(launch_dir, convert::OutputLogLimit(max_bytes_));
  return BuildObserver{
      .environment = RecordingEnvironment(launch_dir),
      .on_start =
          [this, launch_dir](pid_t pid) {
            build_.pid = pid;
            convert::SaveLaunch(launch_dir, build_).IgnoreError();
          },
      .on_end =
          [this, launch_dir](const WaitStatus& status) {
            SaveEnding(launch_dir, status, build_);
            if (status.code != 0) program_failed_in_build_ = FailedProgramIn(launch_dir);
            LaunchFinished(launch_dir);
          },
      .on_output =
          [log](std::string_view chunk) { log->Append(convert::OutputStream::kMerged, chunk); }};
}

LaunchRequest Invocation::NewLaunchRequest() const {
  LaunchRequest request;
  request.invocation_dir = directory_;
  request.log_limit = convert::OutputLogLimit(max_bytes_);
  request.stop_after = stop_after_;
  return request;
}

bool Invocation::HasLaunched() const {
  return std::ranges::any_of(ListDirectory(directory_), [](const fs::path& entry) {
    return IsDirectory(entry) && entry.filename() != kBuildLaunch;
  });
}

convert::ConversionReport Invocation::Finish() {
  WaitForLaunchers(directory_);
  return Convert(converter_);
}

UniqueFd ClaimLeftover(const fs::path& spools) {
  UniqueFd lock;
  {
    // A directory chosen by hand has a parent that is not ours to lock.
    const bool in_a_store = spools.parent_path().filename() == "spools";
    const UniqueFd no_creating = in_a_store ? LockDirectory(spools.parent_path()) : UniqueFd();
    lock = TryLockDirectory(spools);
  }
  if (lock.valid() && !WaitForLaunchers(spools)) lock.Reset();
  return lock;
}

convert::ConversionReport Convert(convert::Converter& converter) {
  ShowProgress("converting");
  convert::ConversionReport report = converter.Finish([](size_t done, size_t total) {
    ShowProgress(absl::StrCat("converting ", done, "/", total));
  });
  ClearProgress();
  return report;
}

}  // namespace sensorium::driver
