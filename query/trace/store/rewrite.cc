#include "query/trace/store/rewrite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {
namespace {

namespace fs = std::filesystem;

absl::Status EditCopy(const fs::path& trace, const fs::path& path,
                      const std::function<absl::Status(Database&)>& edit) {
  Database copy(path, Database::Mode::kWrite);
  copy.Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  {
    Database original(trace, Database::Mode::kRead);
    copy.CopyFrom(original);
  }
  // The copy has the original's journal mode. Leaving WAL mode checkpoints it.
  copy.Execute("SELECT count(*) FROM meta; PRAGMA journal_mode = OFF; BEGIN");
  if (!copy.status().ok()) return copy.status();
  if (absl::Status status = edit(copy); !status.ok()) return status;
  // Free pages, and the unused parts of others, still hold old text.
  copy.Execute("COMMIT; VACUUM");
  return copy.status();
}

// The old file's log would spoil the new one, so no signal may come between the two steps.
absl::Status Replace(const fs::path& trace, const fs::path& copy) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };
  if (rename(copy.c_str(), trace.c_str()) != 0)
    return absl::ErrnoToStatus(errno, "renaming the copy");
  for (const fs::path& file : CompanionsOf(trace)) unlink(file.c_str());
  return absl::OkStatus();
}

}  // namespace

absl::Status RewriteTrace(const fs::path& trace,
                          const std::function<absl::Status(Database&)>& edit) {
  struct stat original = {};
  if (stat(trace.c_str(), &original) != 0) return absl::ErrnoToStatus(errno, trace.string());
  const fs::path copy = trace.parent_path() /
                        absl::StrCat(".", trace.filename().string(), ".redact.", getpid(), ".tmp");
  const auto remove_copy = [&] {
    unlink(copy.c_str());
    for (const fs::path& file : CompanionsOf(copy)) unlink(file.c_str());
  };
  remove_copy();  // A dead process may have had our id.
  const int descriptor =
      open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "creating " + copy.string());
  const absl::Cleanup tidy = [&] {
    close(descriptor);
    remove_copy();
  };
  // Of two that start together, at least one now sees the other's copy.
  absl::Status status = CheckNoOtherRewrite(trace);
  if (status.ok()) status = EditCopy(trace, copy, edit);
  if (!status.ok()) return status;
  const std::array times = {original.st_atim, original.st_mtim};
  if (futimens(descriptor, times.data()) != 0 || fsync(descriptor) != 0) {
    return absl::ErrnoToStatus(errno, "writing " + copy.string());
  }
  return Replace(trace, copy);
}

absl::Status CheckNoOtherRewrite(const fs::path& trace) {
  const std::string start = absl::StrCat(".", trace.filename().string(), ".redact.");
  std::error_code error;
  for (fs::directory_iterator entry(trace.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    int pid = 0;
    if (name.starts_with(start)) std::from_chars(&name[start.size()], &name.back(), pid);
    if (pid > 0 && pid != getpid() && (kill(pid, 0) == 0 || errno != ESRCH)) {
      return absl::UnavailableError(
          absl::StrCat("another redact (process ", pid, ") is rewriting it; wait for that to end"));
    }
  }
  return absl::OkStatus();
}

}  // namespace sensorium::trace
