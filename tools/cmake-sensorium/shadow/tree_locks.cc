#include "tools/cmake-sensorium/shadow/tree_locks.h"

#include <fcntl.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

bool WasDeleted(const UniqueFd& directory, const fs::path& path) {
  const UniqueFd current(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return !SameDestination(directory.get(), current.get());
}

// `needed` is made anew each time, since the driver that we wait for may be running `clean`.
absl::StatusOr<UniqueFd> WaitForLock(const fs::path& directory, const fs::path& needed,
                                     const Project& project) {
  for (bool has_said = false; InterruptSignal() == 0;) {
    if (const absl::Status status = CreateDirectories(needed); !status.ok()) {
      return Problem(std::string(status.message()),
                     "Pass --shadow with a directory you can write to.");
    }
    UniqueFd lock = TryLockDirectory(directory);
    if (lock.valid() && !WasDeleted(lock, directory) && IsDirectory(needed)) return lock;
    if (!lock.valid() && errno != EWOULDBLOCK && errno != ENOENT) {
      return Problem(absl::StrCat("cannot lock ", directory.string()),
                     "Pass --shadow with a directory on a local file system.");
    }
    if (!std::exchange(has_said, true))
      Say("waiting for another cmake-sensorium to finish with " + project.shadow_dir.string());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return absl::CancelledError("interrupted while waiting");
}

}  // namespace

fs::path TestingLock(const Project& project) { return project.state_dir() / "testing"; }

absl::StatusOr<UniqueFd> LockForBuilding(const Project& project) {
  return WaitForLock(project.shadow_dir, project.state_dir(), project);
}

absl::StatusOr<UniqueFd> LockForTesting(const Project& project) {
  return WaitForLock(TestingLock(project), TestingLock(project), project);
}

}  // namespace sensorium::driver
