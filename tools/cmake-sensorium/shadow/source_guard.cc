#include "tools/cmake-sensorium/shadow/source_guard.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {
namespace {

constexpr size_t kMaxCopies = 2000;
constexpr uintmax_t kMaxCopiedBytes = uintmax_t{32} << 20;

bool IsOutsideTheSources(const fs::path& directory) {
  return directory.filename() == "CMakeFiles" || IsFile(directory / "CMakeCache.txt") ||
         IsDirectory(directory / kStateDirectoryName);
}

bool IsCompiledCode(const std::string& contents) {
  return contents.starts_with("\177ELF") || contents.starts_with("!<arch>\n");
}

}  // namespace

SourceGuard::SourceGuard(fs::path source_dir, fs::path store)
    : source_dir_(std::move(source_dir)), store_(std::move(store)), before_(Scan()) {
  std::vector<std::pair<const fs::path, FileState>*> newest_first;
  newest_first.reserve(before_.size());
  for (auto& file : before_) newest_first.push_back(&file);
  std::ranges::sort(newest_first, std::greater(), [](auto* file) { return file->second.modified; });
  newest_first.resize(std::min(newest_first.size(), kMaxCopies));
  uintmax_t room = kMaxCopiedBytes;
  for (auto* file : newest_first) {
    if (file->second.size > room) continue;
    room -= file->second.size;
    file->second.contents = ReadFile(file->first);
  }
}

std::map<fs::path, SourceGuard::FileState> SourceGuard::Scan() const {
  std::map<fs::path, FileState> files;
  std::error_code error;
  fs::recursive_directory_iterator it(source_dir_, fs::directory_options::skip_permission_denied,
                                      error);
  for (; !error && it != fs::recursive_directory_iterator(); it.increment(error)) {
    std::error_code ignored;
    if (it->path().filename().native().starts_with('.') || it->is_symlink(ignored) ||
        it->path() == store_ || (it->is_directory(ignored) && IsOutsideTheSources(it->path()))) {
      it.disable_recursion_pending();
    } else if (it->is_regular_file(ignored)) {
      files.emplace(it->path(), FileState{it->last_write_time(ignored), it->file_size(ignored)});
    }
  }
  return files;
}

SourceChanges SourceGuard::Restore(const std::set<fs::path>& generated) const {
  SourceChanges changes;
  for (const auto& [path, now] : Scan()) {
    const auto found = before_.find(path);
    if (found == before_.end()) {
      changes.left.push_back(path);
      continue;
    }
    const FileState& before = found->second;
    if (now.modified == before.modified && now.size == before.size) continue;
    std::error_code error;
    if (!before.contents || ReadFile(path) != before.contents) {
      const int mode = static_cast<int>(fs::status(path, error).permissions());
      const bool restored = before.contents &&
                            (generated.contains(path) || IsCompiledCode(*before.contents)) &&
                            UpdateFile(path, *before.contents, mode).ok();
      (restored ? changes.restored : changes.left).push_back(path);
      if (!restored) continue;
    }
    fs::last_write_time(path, before.modified, error);
  }
  return changes;
}

}  // namespace sensorium::driver
