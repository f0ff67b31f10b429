#include "query/base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace sensorium {
namespace {

UniqueFd Lock(const fs::path& directory, int operation) {
  UniqueFd fd(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!fd.valid()) return fd;
  while (flock(fd.get(), operation) != 0) {
    if (errno != EINTR) return {};
  }
  return fd;
}

absl::Status Failure(const std::error_code& error, const char* verb, const fs::path& path) {
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot ", verb, " ", path.string()));
}

}  // namespace

void UniqueFd::Reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

Pipe MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Pipe MakePseudoTerminal() {
  UniqueFd master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!master.valid() || unlockpt(master.get()) != 0) return {};
  UniqueFd slave(open(ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!slave.valid()) return {};
  return {std::move(master), std::move(slave)};
}

bool WriteAll(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = write(fd, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool SameDestination(int fd, int other_fd) {
  struct stat first = {};
  struct stat second = {};
  return fstat(fd, &first) == 0 && fstat(other_fd, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

std::optional<std::string> ReadFile(const fs::path& path) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd.valid()) return std::nullopt;
  std::string contents;
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = read(fd.get(), buffer.data(), buffer.size());
    if (count < 0) return std::nullopt;
    if (count == 0) return contents;
    contents.append(buffer.data(), count);
  }
}

absl::Status UpdateFile(const fs::path& path, std::string_view contents, int mode) {
  if (ReadFile(path) == contents) return absl::OkStatus();
  const std::string temporary = absl::StrCat(path.string(), ".", getpid(), ".tmp");
  const UniqueFd fd(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (fd.valid() && WriteAll(fd.get(), contents) && rename(temporary.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const std::error_code error(errno, std::generic_category());
  unlink(temporary.c_str());
  return Failure(error, "write", path);
}

absl::Status CreateDirectories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return Failure(error, "create", path);
}

absl::Status RemoveAll(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return Failure(error, "remove", path);
}

bool Exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

bool IsDirectory(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool IsFile(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

fs::file_time_type ModificationTime(const fs::path& path) {
  std::error_code error;
  return fs::last_write_time(path, error);
}

std::vector<fs::path> ListDirectory(const fs::path& directory) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator it(directory, error), end; !error && it != end; it.increment(error)) {
    entries.push_back(it->path());
  }
  std::ranges::sort(entries);
  return entries;
}

fs::path Normalized(const fs::path& path) {
  std::error_code error;
  const fs::path normal = fs::absolute(path, error).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return Normalized(error ? path : resolved);
}

bool IsWithin(const fs::path& path, const fs::path& directory) {
  return std::mismatch(directory.begin(), directory.end(), path.begin(), path.end()).first ==
         directory.end();
}

UniqueFd LockDirectory(const fs::path& directory) { return Lock(directory, LOCK_EX); }

UniqueFd TryLockDirectory(const fs::path& directory) { return Lock(directory, LOCK_EX | LOCK_NB); }

}  // namespace sensorium
