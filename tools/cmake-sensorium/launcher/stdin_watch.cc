#include "tools/cmake-sensorium/launcher/stdin_watch.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace sensorium::driver {

StdinWatch::StdinWatch(std::function<void()> on_consumed) : on_consumed_(std::move(on_consumed)) {
  struct stat input = {};
  struct stat null = {};
  // If it was closed, the number is free or is one of the launcher's own descriptors.
  if (fcntl(STDIN_FILENO, F_GETFD) != 0 || fstat(STDIN_FILENO, &input) != 0) return;
  if (S_ISCHR(input.st_mode) && stat("/dev/null", &null) == 0 && input.st_rdev == null.st_rdev) {
    return;
  }
  if (S_ISREG(input.st_mode)) start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  notices_.Reset(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  can_tell_ = inotify_add_watch(notices_.get(), "/proc/self/fd/0", IN_ACCESS) >= 0 &&
              !S_ISSOCK(input.st_mode);
}

void StdinWatch::Check() {
  std::array<char, 4096> notices;
  if (!notices_.valid() || read(notices_.get(), notices.data(), notices.size()) <= 0) return;
  // A file has other readers too.
  if (start_ >= 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == start_) return;
  notices_.Reset();
  on_consumed_();
}

}  // namespace sensorium::driver
