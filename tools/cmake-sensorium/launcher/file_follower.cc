#include "tools/cmake-sensorium/launcher/file_follower.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

namespace sensorium::driver {
namespace {

std::string PathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

// With an offset and locks of its own.
UniqueFd OpenAgain(int descriptor, int access) {
  return UniqueFd(open(PathOf(descriptor).c_str(), access | O_CLOEXEC));
}

bool IsNullDevice(int descriptor) {
  const UniqueFd null(open("/dev/null", O_RDONLY | O_CLOEXEC));
  return SameDestination(descriptor, null.get());
}

}  // namespace

std::optional<FileFollower> FileFollower::For(int destination) {
  struct stat status = {};
  rlimit file_size = {};
  if (fstat(destination, &status) != 0 || getrlimit(RLIMIT_FSIZE, &file_size) != 0)
    return std::nullopt;
  FileFollower follower;
  if (S_ISREG(status.st_mode)) {
    follower.destination_ = destination;
    follower.reader_ = OpenAgain(destination, O_RDONLY);
    follower.first_size_ = status.st_size;
    const bool appends = (fcntl(destination, F_GETFL) & O_APPEND) != 0;
    follower.position_ = appends ? status.st_size : lseek(destination, 0, SEEK_CUR);
  } else if (IsNullDevice(destination) && file_size.rlim_cur == RLIM_INFINITY) {
    follower.reader_.Reset(memfd_create("null", MFD_CLOEXEC));
    // Appending, so that a seek moves nothing out of sight. The lock lasts as long as any writer.
    follower.stand_in_ = OpenAgain(follower.reader_.get(), O_WRONLY | O_APPEND);
    if (flock(follower.stand_in_.get(), LOCK_SH) != 0) return std::nullopt;
  }
  if (!follower.reader_.valid()) return std::nullopt;
  follower.notices_.Reset(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const bool is_watched =
      inotify_add_watch(follower.notices_.get(), PathOf(follower.reader_.get()).c_str(),
                        IN_MODIFY | IN_CLOSE_WRITE) >= 0;
  // Unwatched, a file is still read each second and at the end.
  if (!is_watched && follower.stand_in_.valid()) return std::nullopt;
  return follower;
}

bool FileFollower::Read(const std::function<void(std::string_view)>& on_data) {
  std::array<char, 65536> buffer;
  const bool was_noticed = read(notices_.get(), buffer.data(), buffer.size()) > 0;
  off_t end = lseek(reader_.get(), 0, SEEK_END);
  position_ = std::min(position_, end);  // It may have been truncated.
  // What lay in the file already is not the program's, until it has been written over.
  if (destination_ >= 0 && end == first_size_) end = lseek(destination_, 0, SEEK_CUR);
  const off_t start = position_;
  while (position_ < end) {
    const off_t data = lseek(reader_.get(), position_, SEEK_DATA);
    if (data < 0 || data >= end) break;
    const ssize_t count =
        pread(reader_.get(), buffer.data(), std::min<size_t>(buffer.size(), end - data), data);
    if (count <= 0) break;
    on_data({buffer.data(), static_cast<size_t>(count)});
    position_ = data + count;
  }
  if (destination_ < 0 && position_ > start)
    fallocate(reader_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, position_);
  return was_noticed || position_ > start;
}

bool FileFollower::IsNeeded() const {
  return destination_ < 0 && flock(reader_.get(), LOCK_EX | LOCK_NB) != 0;
}

}  // namespace sensorium::driver
