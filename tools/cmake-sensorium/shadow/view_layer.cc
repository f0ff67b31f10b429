#include "tools/cmake-sensorium/shadow/view_layer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "rt/abi/view.h"

namespace sensorium::driver {
namespace {

// Larger files are taken to differ, which only costs the tests a little speed.
constexpr off_t kMostBytesCompared = 1 << 20;

// All zeroes if there is no such file.
struct stat LinkStatus(const fs::path& path) {
  struct stat status = {};
  lstat(path.c_str(), &status);
  return status;
}

mode_t LinkMode(const fs::path& path) { return LinkStatus(path).st_mode; }

fs::path LinkTarget(const fs::path& link) {
  std::error_code error;
  return fs::read_symlink(link, error);
}

fs::path MarkFile(const fs::path& layer, const fs::path& path, std::string_view ending = "") {
  return absl::StrCat(layer.string(), abi::kLayerMarks, abi::MarkHash(path.c_str()),
                      std::string(ending));
}

struct Mark {
  fs::path file;
  fs::path path;
  bool holds;  // It is finished, and the user's file is as it was.
};

// Those that hide a file.
std::vector<Mark> ReadMarks(const fs::path& layer) {
  std::vector<Mark> marks;
  for (const fs::path& file : ListDirectory(layer.string() + abi::kLayerMarks)) {
    const char ending = file.native().back();
    const std::string target = LinkTarget(file);
    const size_t slash = target.find('/');
    if (ending == abi::kDirectoryMark || slash == std::string::npos) continue;
    const fs::path path = target.substr(slash);
    const timespec changed = LinkStatus(path).st_ctim;
    const std::string now = absl::StrCat(changed.tv_sec * 1'000'000'000 + changed.tv_nsec);
    marks.push_back({file, path, ending != abi::kUnfinishedMark && target.substr(0, slash) == now});
  }
  return marks;
}

// Visits what the layer has under `directory`, and goes into a directory if `visit` says so.
void WalkLayer(const ViewLayer& layer, const fs::path& directory,
               const std::function<bool(const fs::path&)>& visit) {
  for (const fs::path& in_layer : ListDirectory(layer.PathInLayer(directory))) {
    const fs::path path = directory / in_layer.filename();
    if (visit(path) && S_ISDIR(LinkMode(in_layer))) WalkLayer(layer, path, visit);
  }
}

bool LookAlike(const fs::path& one, const fs::path& other) {
  const struct stat first = LinkStatus(one);
  const struct stat second = LinkStatus(other);
  if (S_ISDIR(first.st_mode)) return S_ISDIR(second.st_mode);
  if (first.st_mode != second.st_mode || first.st_size != second.st_size) return false;
  if (S_ISLNK(first.st_mode)) return LinkTarget(one) == LinkTarget(other);
  return !S_ISREG(first.st_mode) ||
         (first.st_size <= kMostBytesCompared && ReadFile(one) == ReadFile(other));
}

}  // namespace

bool IsInGitDirectory(const fs::path& path) {
  return std::find(path.begin(), path.end(), ".git") != path.end();
}

absl::Status ViewLayer::Create() const {
  SENSORIUM_TRY(CreateDirectories(directory_.string() + abi::kLayerEmpty));
  return CreateDirectories(directory_.string() + abi::kLayerMarks);
}

fs::path ViewLayer::PathInLayer(const fs::path& path) const {
  return absl::StrCat(directory_.string(), abi::kLayerFiles, path.string());
}

bool ViewLayer::Hides(const fs::path& path) const {
  return path.has_relative_path() &&
         (LinkMode(MarkFile(directory_, path)) != 0 || Hides(path.parent_path()));
}

std::set<fs::path> ViewLayer::Outdated() const {
  const std::vector<Mark> marks = ReadMarks(directory_);
  std::set<fs::path> outdated;
  for (const Mark& mark : marks) {
    if (!mark.holds) outdated.insert(mark.path);
  }
  // A directory that stayed hidden would keep the user's new file out of sight.
  std::set<fs::path> hidden;
  for (const Mark& mark : marks) {
    const auto next = outdated.lower_bound(mark.path);
    const bool holds_outdated = next != outdated.end() && IsWithin(*next, mark.path);
    (holds_outdated ? outdated : hidden).insert(mark.path);
  }
  // What the build made in a directory of its own has no marks.
  WalkLayer(*this, "/", [&](const fs::path& path) {
    const mode_t users = LinkMode(path);
    if (users == 0 || hidden.contains(path)) return false;
    if (!S_ISDIR(users) || !S_ISDIR(LinkMode(PathInLayer(path)))) outdated.insert(path);
    return S_ISDIR(users);
  });
  return outdated;
}

absl::Status ViewLayer::Drop(const std::set<fs::path>& outdated) const {
  const auto merge_listing = [this](const fs::path& path) {
    std::error_code exists;
    if (S_ISDIR(LinkMode(PathInLayer(path))))
      fs::create_symlink(path, MarkFile(directory_, path, {&abi::kDirectoryMark, 1}), exists);
    return true;
  };
  for (const fs::path& path : outdated) {
    const mode_t users = LinkMode(path);
    if (S_ISDIR(LinkMode(PathInLayer(path))) && (users == 0 || S_ISDIR(users))) {
      merge_listing(path);
      WalkLayer(*this, path, merge_listing);
    } else {
      SENSORIUM_TRY(RemoveAll(PathInLayer(path)));
    }
    SENSORIUM_TRY(RemoveAll(MarkFile(directory_, path)));
    SENSORIUM_TRY(RemoveAll(MarkFile(directory_, path, {&abi::kUnfinishedMark, 1})));
  }
  return absl::OkStatus();
}

absl::Status ViewLayer::Prune() const {
  std::set<fs::path> needed;  // A mark is looked for only if the layer has its directory.
  for (const Mark& mark : ReadMarks(directory_)) {
    if (mark.holds && LinkMode(mark.path) == 0 && LinkMode(PathInLayer(mark.path)) == 0) {
      SENSORIUM_TRY(RemoveAll(mark.file));
    } else {
      needed.insert(mark.path.parent_path());
    }
  }
  std::vector<fs::path> directories = {"/"};
  WalkLayer(*this, "/", [&](const fs::path& path) {
    const bool is_mirror = S_ISDIR(LinkMode(path)) && LinkMode(MarkFile(directory_, path)) == 0;
    if (is_mirror) directories.push_back(path);
    return is_mirror;
  });
  // Only the empty ones go.
  for (auto it = directories.rbegin(); it != directories.rend(); ++it) {
    if (needed.contains(*it) || rmdir(PathInLayer(*it).c_str()) != 0) continue;
    SENSORIUM_TRY(RemoveAll(MarkFile(directory_, *it, {&abi::kDirectoryMark, 1})));
  }
  return absl::OkStatus();
}

bool ViewLayer::DiffersFromUsersFiles() const {
  bool differs = std::ranges::any_of(ReadMarks(directory_), [this](const Mark& mark) {
    return !IsInGitDirectory(mark.path) && LinkMode(PathInLayer(mark.path)) == 0;
  });
  WalkLayer(*this, "/", [&](const fs::path& path) {
    if (differs || path.filename() == ".git") return false;
    differs = !LookAlike(PathInLayer(path), path);
    return true;
  });
  return differs;
}

}  // namespace sensorium::driver
