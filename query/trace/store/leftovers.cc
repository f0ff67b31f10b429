#include "query/trace/store/leftovers.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace sensorium::trace {
namespace {

namespace fs = std::filesystem;

// A writer that has held no lock and written nothing for this long is gone, whoever has its pid
// now.
constexpr std::chrono::hours kLongestPause(1);

std::vector<fs::path> EntriesOf(const fs::path& directory) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

// SQLite's locks are seen also from another container or machine, where a pid says nothing.
bool IsLockedElsewhere(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  const bool is_locked = fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(descriptor);
  return is_locked;
}

}  // namespace

// A driver locks its directory for as long as it lives. Whoever makes or tries such a lock holds
// that of `spools` meanwhile, so trying disturbs nobody.
std::vector<fs::path> LeftoverSpools(const Store& store) {
  const fs::path spools = store.SpoolsDirectory();
  const int all = open(spools.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (all < 0) return {};
  const absl::Cleanup unlock = [all] { close(all); };
  flock(all, LOCK_EX);
  std::vector<fs::path> leftovers;
  for (const fs::path& directory : EntriesOf(spools)) {
    const int one = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (one < 0) continue;
    if (flock(one, LOCK_EX | LOCK_NB) == 0 && !EntriesOf(directory).empty())
      leftovers.push_back(directory);
    close(one);
  }
  return leftovers;
}

std::optional<std::string> NoteOnLeftoverSpools(const Store& store) {
  const std::vector<fs::path> leftovers = LeftoverSpools(store);
  if (leftovers.empty()) return std::nullopt;
  return absl::StrCat(
      "note: the recording ", std::ranges::max(leftovers).filename().string(),
      leftovers.size() > 1 ? absl::StrCat(" and ", leftovers.size() - 1, " more") : "",
      " left spools that are neither converted nor redacted; `cmake-sensorium "
      "convert` makes traces of them, and `cmake-sensorium clean` deletes them");
}

std::vector<fs::path> AbandonedFilesIn(const fs::path& directory) {
  // A writer's (writer.cc), a rewrite's (rewrite.cc), or a trial of the store (store.cc).
  static const RE2 kTemporary(
      R"(\.(?:.+\.db|probe)\.([1-9]\d*)\.\w{6}(?:\.tmp)?|\..+\.redact\.([1-9]\d*)\.tmp(?:-\w+)?)",
      RE2::Latin1);
  std::vector<fs::path> files = EntriesOf(directory);
  std::erase_if(files, [](const fs::path& file) {
    const std::string name = file.filename();
    std::string writer;
    std::string rewriter;
    if (name[0] != '.' || !RE2::FullMatch(name, kTemporary, &writer, &rewriter)) return true;
    const auto pid = static_cast<pid_t>(std::strtol((writer + rewriter).c_str(), nullptr, 10));
    if (pid == getpid() || IsLockedElsewhere(file)) return true;
    std::error_code gone;
    const bool is_recent =
        fs::last_write_time(file, gone) > fs::file_time_type::clock::now() - kLongestPause;
    return gone || (is_recent && (kill(pid, 0) == 0 || errno != ESRCH));
  });
  return files;
}

void RemoveAbandonedFiles(const Store& store) {
  for (const fs::path& file : AbandonedFilesIn(store.TracesDirectory())) unlink(file.c_str());
}

bool IsOpenElsewhere(const fs::path& file) {
  if (IsLockedElsewhere(file)) return true;
  std::error_code error;
  const fs::path wanted = fs::canonical(file, error);
  if (error) return false;
  return std::ranges::any_of(EntriesOf("/proc"), [&](const fs::path& process) {
    return std::ranges::any_of(EntriesOf(process / "fd"), [&](const fs::path& descriptor) {
      return fs::read_symlink(descriptor, error) == wanted;
    });
  });
}

}  // namespace sensorium::trace
