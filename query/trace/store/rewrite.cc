#include "query/trace/store/rewrite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {
namespace {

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
  SENSORIUM_TRY(copy.status());
  SENSORIUM_TRY(edit(copy));
  // Free pages, and the unused parts of others, still hold old text.
  copy.Execute("COMMIT; VACUUM");
  return copy.status();
}

void RemoveCompanionsOf(const fs::path& trace) {
  for (const fs::path& file : CompanionsOf(trace)) unlink(file.c_str());
}

// The old file's log would spoil the new one, so no signal may come between the two steps.
absl::Status Replace(TemporaryFile& copy) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };
  copy.PutInPlace();
  SENSORIUM_TRY(copy.status());
  RemoveCompanionsOf(copy.destination());
  return absl::OkStatus();
}

}  // namespace

absl::Status RewriteTrace(const fs::path& trace,
                          const std::function<absl::Status(Database&)>& edit) {
  struct stat original = {};
  if (stat(trace.c_str(), &original) != 0) return absl::ErrnoToStatus(errno, trace.string());
  TemporaryFile copy(trace, kPrivateFile, ".redact");
  SENSORIUM_TRY(copy.status());
  RemoveCompanionsOf(copy.path());  // A dead process may have had our id.
  const absl::Cleanup tidy = [path = copy.path()] { RemoveCompanionsOf(path); };
  // Of two that start together, at least one now sees the other's copy.
  SENSORIUM_TRY(CheckNoOtherRewrite(trace));
  SENSORIUM_TRY(EditCopy(trace, copy.path(), edit));
  const std::array times = {original.st_atim, original.st_mtim};
  if (utimensat(AT_FDCWD, copy.path().c_str(), times.data(), 0) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write " + trace.string());
  }
  copy.Sync();
  return Replace(copy);
}

absl::Status CheckNoOtherRewrite(const fs::path& trace) {
  const std::string start = absl::StrCat(".", trace.filename().string(), ".redact.");
  for (const fs::path& file : ListDirectory(trace.parent_path())) {
    const std::string name = file.filename();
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
