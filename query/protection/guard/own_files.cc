// A private copy is made of overlay mounts, whose upper layers share one tmpfs of bounded size. One
// overlay of / would not do: it shows no mount below it, and only root may hide those. So each
// layer covers the largest tree around a directory that has no mount within. The places that tests
// usually write get theirs at the start, and any other at the command's first attempt to write
// there.
#include "query/protection/guard/own_files.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <tuple>

namespace sensorium::guard {
namespace {

constexpr char kLayers[] = "/dev/.layers";
// So that empty files count too.
constexpr uint64_t kLeastFileBytes = 4096;

std::string RealPath(const char* path) {
  std::array<char, PATH_MAX> real;
  return path != nullptr && realpath(path, real.data()) != nullptr ? real.data() : "";
}

std::vector<std::string> MountPoints() {
  std::vector<std::string> points;
  const std::string table = TextOf("/proc/self/mounts");
  for (size_t line = 0; line < table.size(); line = table.find('\n', line) + 1) {
    std::string& point = points.emplace_back();
    for (size_t at = table.find(' ', line) + 1; table[at] != ' '; ++at) {
      if (table[at] == '\\') {
        point += static_cast<char>(std::stoi(table.substr(at + 1, 3), nullptr, 8));
        at += 3;
      } else {
        point += table[at];
      }
    }
  }
  return points;
}

void MakeDirectoryLike(const std::string& original, const std::string& copy) {
  struct stat status = {};
  if (stat(original.c_str(), &status) != 0 || mkdir(copy.c_str(), 0) != 0) return;
  std::ignore = chown(copy.c_str(), status.st_uid, status.st_gid);
  chmod(copy.c_str(), status.st_mode & ALLPERMS);
}

uint64_t BytesBelow(const std::string& directory) {
  uint64_t bytes = 0;
  for (const std::string& name : NamesIn(directory)) {
    const std::string path = std::string(directory).append("/").append(name);
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0) continue;
    bytes += std::max<uint64_t>(status.st_blocks * S_BLKSIZE, kLeastFileBytes);
    if (S_ISDIR(status.st_mode)) bytes += BytesBelow(path);
  }
  return bytes;
}

// By descriptors, since the tree may be deeper than a path can be long.
void RemoveTree(int parent, const std::string& name) {
  if (unlinkat(parent, name.c_str(), 0) == 0 || errno != EISDIR) return;
  fchmodat(parent, name.c_str(), S_IRWXU, 0);
  const int directory = openat(parent, name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (directory < 0) return;
  for (const std::string& entry : NamesIn("/proc/self/fd/" + std::to_string(directory))) {
    RemoveTree(directory, entry);
  }
  close(directory);
  unlinkat(parent, name.c_str(), AT_REMOVEDIR);
}

}  // namespace

bool IsPermitted(const std::string& path) {
  return access(path.c_str(), W_OK) == 0 || errno != EACCES;
}

OwnFiles::~OwnFiles() {
  if (isolation_ == Isolation::kNone && !temporary_directory_.empty()) {
    RemoveTree(AT_FDCWD, temporary_directory_);
  }
}

Failure OwnFiles::Prepare(const Request& request) {
  isolation_ = request.isolation;
  shared_directory_ = request.shared_directory;
  if (isolation_ == Isolation::kPrivateCopy) {
    if (Failure failure = PrepareLayers(request); !failure.empty()) return failure;
  } else if (isolation_ == Isolation::kNamespaces) {
    temporary_directory_ = "/dev/shm";
  } else {
    for (const std::string& parent :
         {RealPath(std::getenv("TMPDIR")), RealPath("/tmp"), shared_directory_}) {
      std::string name = parent + "/sensorium-XXXXXX";
      if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
      temporary_directory_ = name;
      break;
    }
    if (temporary_directory_.empty()) return Cannot("make a directory in TMPDIR or /tmp");
  }
  if (isolation_ != Isolation::kNone) directories_.emplace_back("/dev/pts");
  for (const std::string& directory : {temporary_directory_, shared_directory_}) {
    if (!directory.empty()) directories_.push_back(directory);
  }
  return "";
}

Failure OwnFiles::PrepareLayers(const Request& request) {
  // A little more than the bound, so that passing it can be seen.
  const uint64_t pages =
      std::min(request.bounds.file_bytes, UINT64_MAX / 4) / kLeastFileBytes + 256;
  const std::string options = "size=" + std::to_string(pages * kLeastFileBytes) +
                              ",nr_inodes=" + std::to_string(pages) + ",mode=700";
  const auto mount_store = [&] {
    return mount("tmpfs", kLayers, "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()) == 0;
  };
  mkdir(kLayers, S_IRWXU);
  // Bubblewrap may have put the guard in a second user namespace, which owns no mounts yet.
  if (!mount_store() && (unshare(CLONE_NEWNS) != 0 || !mount_store())) {
    return Cannot("mount a tmpfs");
  }
  mount_points_ = MountPoints();
  if (!MountLayer("/dev/shm")) return Cannot("mount an overlay");

  likely_directories_ = {RealPath("/tmp"), RealPath(std::getenv("TMPDIR")), request.directory};
  // Once the shared directory is mounted, no layer can go over it.
  if (!shared_directory_.empty()) likely_directories_.push_back(ParentOf(shared_directory_));
  std::erase(likely_directories_, "");
  for (const std::string& directory : likely_directories_) Claim(directory);
  if (shared_directory_.empty()) return "";
  mount_points_.push_back(shared_directory_);
  const bool shared = mount(kSharedMount, shared_directory_.c_str(), "", MS_BIND, nullptr) == 0;
  return shared ? "" : Cannot("share " + shared_directory_);
}

bool OwnFiles::Has(const std::string& path) const {
  return std::ranges::any_of(directories_,
                             [&](const std::string& own) { return Within(path, own); });
}

bool OwnFiles::HasMountBelow(const std::string& directory) const {
  return std::ranges::any_of(mount_points_, [&](const std::string& point) {
    return point != directory && Within(point, directory);
  });
}

bool OwnFiles::Claim(const std::string& directory) {
  if (Has(directory)) return true;
  if (isolation_ != Isolation::kPrivateCopy || HasMountBelow(directory)) return false;
  for (const char* of_the_kernel : {"/dev", "/proc", "/sys"}) {
    if (Within(directory, of_the_kernel)) return false;
  }
  std::string root = directory;
  while (!HasMountBelow(ParentOf(root)) && IsPermitted(ParentOf(root))) root = ParentOf(root);
  return MountLayer(root);
}

bool OwnFiles::MountLayer(const std::string& root) {
  const std::string layer = kLayers + ("/" + std::to_string(layer_count_++));
  const std::string work = layer + ".work";
  mkdir(work.c_str(), S_IRWXU);
  MakeDirectoryLike(root, layer);
  // In a user namespace the kernel cannot copy another user's directory to the upper layer, and so
  // nothing below one, unless it is there already.
  for (const std::string& likely : likely_directories_) {
    for (size_t end = root.size(); Within(likely, root) && end < likely.size();) {
      end = std::min(likely.find('/', end + 1), likely.size());
      MakeDirectoryLike(likely.substr(0, end),
                        layer + likely.substr(root.size(), end - root.size()));
    }
  }
  // A descriptor stands for the path, whose commas and colons would be read as syntax.
  const int lower = open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (lower < 0) return false;
  const std::string options = "lowerdir=/proc/self/fd/" + std::to_string(lower) +
                              ",upperdir=" + layer + ",workdir=" + work + ",userxattr";
  const bool mounted =
      mount("overlay", root.c_str(), "overlay", MS_NOSUID | MS_NODEV, options.c_str()) == 0;
  close(lower);
  if (!mounted) return false;
  mount_points_.push_back(root);
  directories_.push_back(root);
  return true;
}

uint64_t OwnFiles::Bytes() const {
  uint64_t bytes = 0;
  for (const std::string& directory : {temporary_directory_, shared_directory_}) {
    if (!directory.empty()) bytes += BytesBelow(directory);
  }
  struct statvfs store = {};
  if (isolation_ == Isolation::kPrivateCopy && statvfs(kLayers, &store) == 0) {
    bytes += std::max((store.f_blocks - store.f_bfree) * store.f_frsize,
                      (store.f_files - store.f_ffree) * kLeastFileBytes);
  }
  return bytes;
}

}  // namespace sensorium::guard
