#include "query/trace/store/store.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "query/base/process.h"
#include "query/base/status.h"

namespace sensorium::trace {
namespace {

fs::path HomeDirectory() {
  if (std::string home = GetEnvironment("HOME"); !home.empty()) return home;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : ".";
}

absl::Status TryWritingIn(const fs::path& directory) {
  SENSORIUM_TRY(CreateDirectories(directory, kPrivateDirectory));
  TemporaryFile probe(directory / "probe");
  probe.Write("?");
  return absl::ErrnoToStatus(probe.error(), "cannot write in " + directory.string());
}

}  // namespace

std::string NewRunId(std::chrono::system_clock::time_point start) {
  constexpr unsigned kSixHexDigits = 0xffffff;
  return absl::StrFormat(
      "%s-%06x", absl::FormatTime("%Y%m%d-%H%M%S", absl::FromChrono(start), absl::LocalTimeZone()),
      std::random_device()() & kSixHexDigits);
}

std::vector<fs::path> CompanionsOf(const fs::path& trace) {
  return {trace.string() + "-wal", trace.string() + "-shm", trace.string() + "-journal"};
}

fs::path Store::DefaultRoot() {
  const fs::path chosen = GetEnvironment("SENSORIUM_DIR");
  const fs::path root = chosen.empty() ? HomeDirectory() / ".sensorium" : chosen;
  std::error_code error;
  const fs::path absolute = fs::absolute(root, error);
  return error ? root : absolute;
}

absl::Status Store::PrepareForWriting() const {
  absl::Status status = TryWritingIn(TracesDirectory());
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

uint64_t Store::BytesOfTraces() const {
  uint64_t total = 0;
  for (const fs::path& file : ListDirectory(TracesDirectory())) {
    std::error_code error;
    const uintmax_t size = fs::file_size(file, error);
    if (!error) total += size;
  }
  return total;
}

}  // namespace sensorium::trace
