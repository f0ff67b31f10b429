// File operations that report failure as a value, and paths compared by their components.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace sensorium {

namespace fs = std::filesystem;

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    Reset(std::exchange(other.fd_, -1));
    return *this;
  }
  ~UniqueFd() { Reset(); }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  void Reset(int fd = -1);

 private:
  int fd_ = -1;
};

// Both ends are invalid if it could not be made.
struct Pipe {
  UniqueFd reader;
  UniqueFd writer;
};
Pipe MakePipe();
// The writer is the terminal.
Pipe MakePseudoTerminal();

// Passes on what one read gives, and returns whether it gave anything. Closes the pipe at its end.
bool ReadPipe(UniqueFd& pipe, const std::function<void(std::string_view)>& on_chunk);
// Returns false at the first error.
bool WriteAll(int fd, std::string_view data);
// Whether two descriptors lead to one file, pipe or terminal.
bool SameDestination(int fd, int other_fd);

inline constexpr int kPrivateFile = 0600;
inline constexpr int kPrivateDirectory = 0700;

// A new hidden file beside its destination, which is deleted unless it is put in place. So a reader
// sees the old file or the whole new one. After the first error it does nothing more.
class TemporaryFile {
 public:
  // It is named `.<destination's name><tag>.<pid>.<six digits>.tmp`.
  explicit TemporaryFile(fs::path destination, int mode = kPrivateFile, std::string_view tag = "");
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  void Write(std::string_view data);
  // Waits until the contents are on the disk.
  void Sync();
  // For a file that is written through its path.
  void Close() { fd_.Reset(); }
  void PutInPlace();
  // Leaves a file that is already there, which is no error.
  void PutInPlaceIfFirst();

  const fs::path& path() const { return path_; }
  const fs::path& destination() const { return destination_; }
  int error() const { return error_; }  // An errno, or 0.
  absl::Status status() const;

 private:
  fs::path destination_;
  fs::path path_;  // Empty if it was not made, or has been put in place.
  UniqueFd fd_;
  int error_ = 0;
};

// At most `most_bytes` from its start. Nothing if it cannot be read, and errno says why.
std::optional<std::string> ReadFile(const fs::path& path, size_t most_bytes = SIZE_MAX);
// The same for a file that we wrote, in whose place a pipe or a device is not waited for.
std::optional<std::string> ReadRegularFile(const fs::path& path, size_t most_bytes = SIZE_MAX);
// Replaces the file in one step.
absl::Status ReplaceFile(const fs::path& path, std::string_view contents, int mode = kPrivateFile);
// The same, but one that already holds `contents` keeps its time stamp.
absl::Status UpdateFile(const fs::path& path, std::string_view contents, int mode = 0644);
// In one write, so that texts from processes side by side never mix. A new file is private.
absl::Status AppendToFile(const fs::path& path, std::string_view text);
// With its missing parents. Those that exist keep their modes.
absl::Status CreateDirectories(const fs::path& path, int mode = 0777);
absl::Status RemoveAll(const fs::path& path);

bool Exists(const fs::path& path);
bool IsDirectory(const fs::path& path);
bool IsFile(const fs::path& path);
// The earliest of all times if there is no such file.
fs::file_time_type ModificationTime(const fs::path& path);
// Sorted. Empty if the directory cannot be read.
std::vector<fs::path> ListDirectory(const fs::path& directory);

// Absolute, without `.`, `..` or a trailing slash. Links are kept, as CMake keeps them.
fs::path Normalized(const fs::path& path);
// Like Normalized, with the links resolved in as much of the path as exists.
fs::path Resolved(const fs::path& path);
// True for `directory` itself too. Both paths must be normalized.
bool IsWithin(const fs::path& path, const fs::path& directory);

// Takes an exclusive lock that lasts as long as the descriptor, waiting at most `patience` for it.
bool Lock(const UniqueFd& file, std::optional<std::chrono::seconds> patience = std::nullopt);
// The descriptor is invalid if the directory cannot be opened or, for TryLockDirectory, is locked
// already.
UniqueFd LockDirectory(const fs::path& directory);
UniqueFd TryLockDirectory(const fs::path& directory);

}  // namespace sensorium
