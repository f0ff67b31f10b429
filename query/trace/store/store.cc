#include "query/trace/store/store.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace sensorium::trace {
namespace {

namespace fs = std::filesystem;

fs::path HomeDirectory() {
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') return home;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : ".";
}

absl::Status TryWritingIn(const fs::path& directory) {
  std::string name = directory / absl::StrCat(".probe.", getpid(), ".XXXXXX");
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "creating a file in " + directory.string());
  absl::Status status;
  if (write(descriptor, "", 1) != 1) {
    status = absl::ErrnoToStatus(errno, "writing a file in " + directory.string());
  }
  close(descriptor);
  unlink(name.c_str());
  return status;
}

}  // namespace

std::string NewRunId(std::chrono::system_clock::time_point start) {
  constexpr unsigned kSixHexDigits = 0xffffff;
  return absl::StrFormat(
      "%s-%06x", absl::FormatTime("%Y%m%d-%H%M%S", absl::FromChrono(start), absl::LocalTimeZone()),
      std::random_device()() & kSixHexDigits);
}

absl::Status CreatePrivateDirectories(const fs::path& directory) {
  fs::path partial;
  for (const fs::path& component : directory) {
    partial /= component;
    if (mkdir(partial.c_str(), S_IRWXU) == 0) continue;
    const int cause = errno == EEXIST ? ENOTDIR : errno;
    std::error_code ignored;
    if (!fs::is_directory(partial, ignored)) {
      return absl::ErrnoToStatus(cause, "creating " + partial.string());
    }
  }
  return absl::OkStatus();
}

absl::Status ReplacePrivateFile(const fs::path& path, std::string_view contents) {
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "writing " + path.string());
  errno = ENOSPC;  // A short write sets none.
  const bool is_done =
      write(descriptor, contents.data(), contents.size()) == std::ssize(contents) &&
      rename(temporary.c_str(), path.c_str()) == 0;
  const int cause = errno;
  close(descriptor);
  if (is_done) return absl::OkStatus();
  unlink(temporary.c_str());
  return absl::ErrnoToStatus(cause, "writing " + path.string());
}

std::optional<std::string> ReadWholeFile(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return std::nullopt;
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents)))
    return std::nullopt;
  return contents;
}

std::vector<fs::path> CompanionsOf(const fs::path& trace) {
  return {trace.string() + "-wal", trace.string() + "-shm", trace.string() + "-journal"};
}

fs::path Store::DefaultRoot() {
  const char* chosen = std::getenv("SENSORIUM_DIR");
  const fs::path root =
      chosen != nullptr && *chosen != '\0' ? fs::path(chosen) : HomeDirectory() / ".sensorium";
  std::error_code error;
  const fs::path absolute = fs::absolute(root, error);
  return error ? root : absolute;
}

absl::Status Store::PrepareForWriting() const {
  absl::Status status = CreatePrivateDirectories(TracesDirectory());
  if (status.ok()) status = TryWritingIn(TracesDirectory());
  if (status.ok()) return status;
  return {status.code(),
          absl::StrCat("cannot write to the store ", root_.string(), " (", status.message(),
                       "); set SENSORIUM_DIR to a writable directory with free space")};
}

absl::StatusOr<std::vector<StoredRun>> Store::ListRuns() const {
  std::vector<StoredRun> runs;
  std::error_code error;
  for (fs::directory_iterator entry(TracesDirectory(), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().extension() == ".db" && entry->is_regular_file(ignored)) {
      runs.push_back({entry->path().stem(), entry->path()});
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot read the store ", root_.string(), " (", error.message(),
                     "); check SENSORIUM_DIR and the directory's permissions"));
  }
  std::sort(runs.begin(), runs.end(),
            [](const StoredRun& a, const StoredRun& b) { return a.id < b.id; });
  return runs;
}

}  // namespace sensorium::trace
