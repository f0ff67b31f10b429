#include "query/base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <thread>

#include "absl/strings/str_cat.h"

namespace sensorium {
namespace {

// Leaves room in a file's name for what a temporary one adds.
constexpr size_t kLongestStem = 200;

UniqueFd OpenLocked(const fs::path& directory, std::optional<std::chrono::seconds> patience) {
  UniqueFd fd(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return fd.valid() && Lock(fd, patience) ? std::move(fd) : UniqueFd();
}

absl::Status Failure(int error, const char* verb, const fs::path& path) {
  if (error == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", path.string()));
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

bool ReadPipe(UniqueFd& pipe, const std::function<void(std::string_view)>& on_chunk) {
  if (!pipe.valid()) return false;
  std::array<char, 65536> buffer;
  const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno == EIO)) pipe.Reset();  // A terminal ends with EIO.
  if (count > 0) on_chunk({buffer.data(), static_cast<size_t>(count)});
  return count > 0;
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

// Not mkostemp, which takes no mode. A name that a dead process of the same id left is passed over.
TemporaryFile::TemporaryFile(fs::path destination, int mode, std::string_view tag)
    : destination_(std::move(destination)) {
  static std::atomic<uint32_t> made = 0;
  const std::string stem = destination_.filename().string().substr(0, kLongestStem).append(tag);
  do {
    path_ = destination_.parent_path() /
            absl::StrCat(".", stem, ".", getpid(), ".",
                         absl::Dec(made++ % 1'000'000, absl::kZeroPad6), ".tmp");
    fd_.Reset(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    error_ = fd_.valid() ? 0 : errno;
  } while (error_ == EEXIST);
  if (error_ != 0) path_.clear();
}

TemporaryFile::~TemporaryFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

void TemporaryFile::Write(std::string_view data) {
  if (error_ == 0 && !WriteAll(fd_.get(), data)) error_ = errno;
}

void TemporaryFile::Sync() {
  if (error_ == 0 && fsync(fd_.get()) != 0) error_ = errno;
}

void TemporaryFile::PutInPlace() {
  Close();  // A script cannot be run while it is open for writing.
  if (error_ == 0 && rename(path_.c_str(), destination_.c_str()) != 0) error_ = errno;
  if (error_ == 0) path_.clear();
}

void TemporaryFile::PutInPlaceIfFirst() {
  if (error_ != 0 || link(path_.c_str(), destination_.c_str()) == 0 || errno == EEXIST) return;
  PutInPlace();  // This file system has no hard links.
}

absl::Status TemporaryFile::status() const { return Failure(error_, "write", destination_); }

std::optional<std::string> ReadFile(const fs::path& path, size_t most_bytes) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd.valid()) return std::nullopt;
  std::string contents;
  if (struct stat file{}; fstat(fd.get(), &file) == 0 && S_ISREG(file.st_mode))
    contents.reserve(std::min<size_t>(file.st_size, most_bytes));
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count =
        read(fd.get(), buffer.data(), std::min(buffer.size(), most_bytes - contents.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return contents;
    contents.append(buffer.data(), count);
  }
}

std::optional<std::string> ReadRegularFile(const fs::path& path, size_t most_bytes) {
  return IsFile(path) ? ReadFile(path, most_bytes) : std::nullopt;
}

absl::Status ReplaceFile(const fs::path& path, std::string_view contents, int mode) {
  TemporaryFile file(path, mode);
  file.Write(contents);
  file.PutInPlace();
  return file.status();
}

absl::Status UpdateFile(const fs::path& path, std::string_view contents, int mode) {
  return ReadFile(path) == contents ? absl::OkStatus() : ReplaceFile(path, contents, mode);
}

absl::Status AppendToFile(const fs::path& path, std::string_view text) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kPrivateFile));
  return Failure(fd.valid() && WriteAll(fd.get(), text) ? 0 : errno, "write", path);
}

// Not fs::create_directories, which takes no mode.
absl::Status CreateDirectories(const fs::path& path, int mode) {
  if (IsDirectory(path)) return absl::OkStatus();
  fs::path partial;
  for (const fs::path& component : path) {
    partial /= component;
    if (mkdir(partial.c_str(), mode) == 0) continue;
    const int error = errno == EEXIST ? ENOTDIR : errno;
    if (!IsDirectory(partial)) return Failure(error, "create", path);
  }
  return absl::OkStatus();
}

absl::Status RemoveAll(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return Failure(error.value(), "remove", path);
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

bool Lock(const UniqueFd& file, std::optional<std::chrono::seconds> patience) {
  const auto start = std::chrono::steady_clock::now();
  while (flock(file.get(), patience ? LOCK_EX | LOCK_NB : LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() - start >= patience) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

UniqueFd LockDirectory(const fs::path& directory) { return OpenLocked(directory, std::nullopt); }

UniqueFd TryLockDirectory(const fs::path& directory) {
  return OpenLocked(directory, std::chrono::seconds(0));
}

}  // namespace sensorium
