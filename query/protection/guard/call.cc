#include "query/protection/guard/call.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "query/protection/guard/processes.h"

namespace sensorium::guard {
namespace {

constexpr int kMostLinks = 40;

// Whether a link of /proc leads to something that has no path.
bool IsNameless(const std::string& target) {
  return !target.starts_with('/') || target.ends_with(" (deleted)");
}

Place Nowhere(int error) {
  Place place;
  place.error = error;
  return place;
}

}  // namespace

pid_t ProcessOfPath(const std::string& path) {
  return path.starts_with("/proc/") ? static_cast<pid_t>(NumberAfter(path, "/proc/")) : 0;
}

Call::Call(const seccomp_notif& notice, const Request& request, OwnFiles& files)
    : notice_(notice), request_(request), files_(files) {}

Call::~Call() {
  if (memory_ >= 0) close(memory_);
}

std::string Call::Memory(uint64_t address, size_t size) {
  if (memory_ < 0) memory_ = open(ProcPath(thread(), "mem").c_str(), O_RDONLY | O_CLOEXEC);
  hidden_ = memory_ < 0;
  std::string bytes(size, '\0');
  bytes.resize(
      std::max<ssize_t>(pread(memory_, bytes.data(), size, static_cast<off_t>(address)), 0));
  return bytes;
}

int Call::ReadPath(int index, std::string& path) {
  for (const size_t size : {256, PATH_MAX}) {
    path = Memory(Word(index), size);
    if (const size_t end = path.find('\0'); end != std::string::npos) {
      path.resize(end);
      return 0;
    }
    if (path.size() < size) return EFAULT;
  }
  return ENAMETOOLONG;
}

std::string Call::LinkTo(int directory) const {
  return ProcPath(thread(), directory == AT_FDCWD ? "cwd" : "fd/" + std::to_string(directory));
}

mode_t Call::TypeAt(int directory, int index) {
  std::string path;
  if (ReadPath(index, path) != 0) return 0;
  if (!path.starts_with('/')) path = LinkTo(directory) + "/" + path;
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

Place Call::PlaceAt(int directory, int index, bool follow, bool may_be_empty) {
  std::string path;
  if (Word(index) != 0 || !may_be_empty) {
    if (const int error = ReadPath(index, path)) return Nowhere(error);
  }
  if (path.empty()) return may_be_empty ? PlaceOfDescriptor(directory) : Nowhere(ENOENT);
  return Resolve(directory, path, follow);
}

Place Call::PlaceOfDescriptor(int descriptor) const {
  const Place place = Resolve(descriptor, "", true);
  return place.type == 0 ? Nowhere(EBADF) : place;
}

// Walks the path as the kernel would for the caller, for whom /proc/self is another directory.
Place Call::Resolve(int directory, const std::string& path, bool follow) const {
  Place place;
  place.path = "/";
  place.type = S_IFDIR;
  std::string rest = path;
  if (!path.starts_with('/')) {
    const std::string start = LinkTo(directory);
    rest = path.empty() ? start : start + "/" + path;
    struct statvfs mounted = {};
    place.under_layer = files_.Has(LinkTarget(start)) && statvfs(start.c_str(), &mounted) == 0 &&
                        (mounted.f_flag & ST_RDONLY) != 0;
  }
  for (int links = 0; rest.find_first_not_of('/') != std::string::npos;) {
    if (place.type != S_IFDIR) return Nowhere(place.type == 0 ? ENOENT : ENOTDIR);
    rest.erase(0, rest.find_first_not_of('/'));
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size());
    if (name == "..") place.path = ParentOf(place.path);
    if (name == "." || name == "..") continue;

    const std::string parent = place.path;
    place.path.append(parent == "/" ? "" : "/").append(name);
    struct stat status = {};
    if (lstat(place.path.c_str(), &status) != 0 && errno != ENOENT) return Nowhere(errno);
    place.type = status.st_mode & S_IFMT;
    if (place.type != S_IFLNK || (rest.empty() && !follow)) continue;

    if (++links > kMostLinks) return Nowhere(ELOOP);
    const bool is_self = place.path == "/proc/self" || place.path == "/proc/thread-self";
    const std::string target = is_self ? std::to_string(thread()) : LinkTarget(place.path);
    if (const pid_t owner = ProcessOfPath(place.path)) {
      // Another process's links may lead among other mounts, so they count as part of it.
      if (owner != thread() && !IsOwnProcess(owner)) return place;
      if (IsNameless(target)) return rest.empty() ? place : Nowhere(ENOENT);
    }
    rest.insert(0, target);
    place.path = target.starts_with('/') ? "/" : parent;
    place.type = S_IFDIR;
  }
  return place;
}

}  // namespace sensorium::guard
