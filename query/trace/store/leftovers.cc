#include "query/trace/store/leftovers.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace sensorium::trace {
namespace {

// A writer that has held no lock and written nothing for this long is gone, whoever has its pid
// now.
constexpr std::chrono::hours kLongestPause(1);

// SQLite's locks are seen also from another container or machine, where a pid says nothing.
bool IsLockedElsewhere(const fs::path& file) {
  const UniqueFd fd(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  return fcntl(fd.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace

// A driver locks its directory for as long as it lives. Whoever makes or tries such a lock holds
// that of `spools` meanwhile, so trying disturbs nobody.
std::vector<fs::path> LeftoverSpools(const Store& store) {
  const UniqueFd all = LockDirectory(store.SpoolsDirectory());
  std::vector<fs::path> leftovers = ListDirectory(store.SpoolsDirectory());
  std::erase_if(leftovers, [](const fs::path& directory) {
    return !TryLockDirectory(directory).valid() || ListDirectory(directory).empty();
  });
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
      R"(\.(?:.+\.db|probe)\.([1-9]\d*)\.\w{6}(?:\.tmp)?|\..+\.redact\.([1-9]\d*)(?:\.\w{6})?\.tmp(?:-\w+)?)",
      RE2::Latin1);
  std::vector<fs::path> files = ListDirectory(directory);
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
  return std::ranges::any_of(ListDirectory("/proc"), [&](const fs::path& process) {
    return std::ranges::any_of(ListDirectory(process / "fd"), [&](const fs::path& descriptor) {
      return fs::read_symlink(descriptor, error) == wanted;
    });
  });
}

}  // namespace sensorium::trace
