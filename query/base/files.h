// File operations that report failure as a value, and paths compared by their components.
#ifndef QUERY_BASE_FILES_H_
#define QUERY_BASE_FILES_H_

#include <filesystem>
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

// Returns false at the first error.
bool WriteAll(int fd, std::string_view data);
// Whether two descriptors lead to one file, pipe or terminal.
bool SameDestination(int fd, int other_fd);

std::optional<std::string> ReadFile(const fs::path& path);
// Replaces the file in one step. One that already holds `contents` keeps its time stamp.
absl::Status UpdateFile(const fs::path& path, std::string_view contents, int mode = 0644);
absl::Status CreateDirectories(const fs::path& path);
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

// Takes an exclusive lock that lasts as long as the descriptor. The descriptor is invalid if the
// directory cannot be opened or, for TryLockDirectory, is locked already.
UniqueFd LockDirectory(const fs::path& directory);
UniqueFd TryLockDirectory(const fs::path& directory);

}  // namespace sensorium

#endif  // QUERY_BASE_FILES_H_
