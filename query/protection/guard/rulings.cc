#include "query/protection/guard/rulings.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "query/protection/guard/processes.h"
#include "query/protection/guard/usage.h"

namespace sensorium::guard {
namespace {

bool IsOwn(Call& call, const std::string& path) {
  if (const pid_t process = ProcessOfPath(path)) return IsOwnProcess(process);
  return call.files().Has(path);
}

// `subject` is what changes: the place itself, or for a name that comes or goes, its directory.
Ruling OnWrite(Call& call, const char* verb, const Place& place, const std::string& subject) {
  if (!place.under_layer) {
    if (IsOwn(call, subject)) return Ruling::Allow();
    if (!IsPermitted(subject)) return Ruling::Fail(EACCES);
    const bool is_directory = subject != place.path || place.type == S_IFDIR;
    if (call.files().Claim(is_directory ? subject : ParentOf(subject))) return Ruling::Allow();
  }
  return Ruling::Block(verb + (" " + place.path));
}

bool IsChannel(mode_t type) { return type == S_IFIFO || type == S_IFCHR || type == S_IFBLK; }

Ruling OnOpenChannel(Call& call, const Place& place) {
  const auto is_it = [&](const char* device) { return place.path == device; };
  if (std::ranges::any_of(kHarmlessDevices, is_it) || IsOwn(call, place.path)) {
    return Ruling::Allow();
  }
  return Ruling::Block("open " + place.path);
}

// `tmpfile` asks for one in /tmp whatever TMPDIR says. It has no name, so any directory will do.
Ruling OnOpenNameless(Call& call, const Place& place, int flags) {
  const std::string& instead = call.files().temporary_directory();
  if (instead.empty() || IsOwn(call, place.path)) return OnChange(call, place);
  const int file = open(instead.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return Ruling::Fail(errno);
  return {.kind = Ruling::Kind::kGive, .number = file, .close_on_exec = (flags & O_CLOEXEC) != 0};
}

// libc asks these about users and hosts, and reads the files itself if they do not answer.
bool IsNameService(const std::string& path) {
  return path.ends_with("/nscd/socket") || Within(path, "/run/systemd/userdb") ||
         Within(path, "/var/lib/sss/pipes");
}

template <typename T>
bool ReadStruct(Call& call, uint64_t address, T& into, size_t size = sizeof(T)) {
  const std::string bytes = call.Memory(address, size);
  std::memcpy(&into, bytes.data(), bytes.size());
  return bytes.size() == size;
}

}  // namespace

Ruling OnOpen(Call& call, int directory, int path, int flags) {
  if ((flags & O_PATH) != 0) return Ruling::Allow();
  const bool writes = (flags & (O_ACCMODE | O_TRUNC)) != 0;
  const bool creates = (flags & O_CREAT) != 0;
  // Even reading takes data from a FIFO or a terminal.
  if (!writes && !creates && !IsChannel(call.TypeAt(directory, path))) return Ruling::Allow();

  const bool must_be_new = creates && (flags & O_EXCL) != 0;
  const Place place = call.PlaceAt(directory, path, (flags & O_NOFOLLOW) == 0 && !must_be_new);
  if (place.error != 0) return Ruling::Fail(place.error);
  if (place.type == 0 && !creates) return Ruling::Fail(ENOENT);
  if (place.type == 0 || must_be_new) return OnCreate(call, place);
  if ((flags & O_TMPFILE) == O_TMPFILE) return OnOpenNameless(call, place, flags);
  if (IsChannel(place.type)) return OnOpenChannel(call, place);
  if (place.type == S_IFDIR && writes) return Ruling::Fail(EISDIR);
  if (!writes && ProcessOfPath(place.path) == 0) return Ruling::Allow();
  return OnWrite(call, "write", place, place.path);
}

Ruling OnCreate(Call& call, const Place& place) {
  if (place.error != 0) return Ruling::Fail(place.error);
  if (place.type != 0) return Ruling::Fail(EEXIST);
  return OnWrite(call, "create", place, ParentOf(place.path));
}

Ruling OnRemove(Call& call, const Place& place) {
  if (place.type == 0) return Ruling::Fail(place.error != 0 ? place.error : ENOENT);
  return OnWrite(call, "remove", place, ParentOf(place.path));
}

Ruling OnChange(Call& call, const Place& place) {
  if (place.type == 0) return Ruling::Fail(place.error != 0 ? place.error : ENOENT);
  // The owner of a file that it may not write can still change its mode.
  Ruling ruling = OnWrite(call, "change", place, place.path);
  if (ruling.kind != Ruling::Kind::kFail) return ruling;
  return call.files().Claim(ParentOf(place.path)) ? Ruling::Allow()
                                                  : Ruling::Block("change " + place.path);
}

Ruling OnRename(Call& call, const Place& from, const Place& to) {
  if (to.error != 0) return Ruling::Fail(to.error);
  const Ruling ruling = OnRemove(call, from);
  return ruling.allows() ? OnWrite(call, "write", to, ParentOf(to.path)) : ruling;
}

Ruling OnLink(Call& call, const Place& from, const Place& to) {
  // The file could be written by its new name.
  const Ruling ruling = OnChange(call, from);
  return ruling.allows() ? OnCreate(call, to) : ruling;
}

Ruling OnEnter(Call& call, const Place& place) {
  // A layer that came later would not be seen from here.
  if (place.type == S_IFDIR && IsPermitted(place.path)) call.files().Claim(place.path);
  return Ruling::Allow();
}

Ruling OnAllocate(Call& call, uint64_t bytes) {
  // This could fill a disk between two samples.
  if (bytes <= call.bounds().file_bytes) return Ruling::Allow();
  return {.kind = Ruling::Kind::kOverLimit, .reason = TooManyFileBytes(call.bounds())};
}

Ruling OnSocket(Call& call, int family, int protocol) {
  // libc lists the interfaces through netlink. Changing them needs a capability.
  if (family == AF_UNIX || (family == AF_NETLINK && protocol == NETLINK_ROUTE)) {
    return Ruling::Allow();
  }
  if (!call.in_namespaces()) return Ruling::Block("use the network");
  // A namespace does not hold every family: vsock reaches a virtual machine's host.
  const bool is_held = family == AF_INET || family == AF_INET6 || family == AF_NETLINK;
  return is_held ? Ruling::Allow() : Ruling::Fail(EAFNOSUPPORT);
}

Ruling OnAddress(Call& call, uint64_t address, uint64_t size, bool binds) {
  sockaddr_un name = {};
  size = std::min<uint64_t>(static_cast<socklen_t>(size), sizeof name);
  if (address == 0 || size == 0) return Ruling::Allow();
  if (!ReadStruct(call, address, name, size)) return Ruling::Fail(EFAULT);
  if (name.sun_family != AF_UNIX) return Ruling::Allow();  // OnSocket has ruled on the others.
  const std::string path(name.sun_path, strnlen(name.sun_path, sizeof name.sun_path));
  if (path.empty()) {
    return call.in_namespaces() ? Ruling::Allow() : Ruling::Block("use an abstract socket");
  }
  const Place place = call.Resolve(AT_FDCWD, path, !binds);
  if (binds) return place.type != 0 ? Ruling::Fail(EADDRINUSE) : OnCreate(call, place);
  if (place.type == 0) return Ruling::Fail(place.error != 0 ? place.error : ENOENT);
  // Seen through a layer, a socket of the outside has no listener.
  if (!place.under_layer && IsOwn(call, place.path)) return Ruling::Allow();
  if (call.in_namespaces() || IsNameService(place.path)) return Ruling::Fail(ECONNREFUSED);
  return Ruling::Block("reach the socket " + place.path);
}

Ruling OnMessages(Call& call, uint64_t address, uint64_t count) {
  for (uint64_t i = 0; i < std::min<uint64_t>(count, UIO_MAXIOV); ++i) {
    msghdr message = {};
    if (!ReadStruct(call, address + i * sizeof(mmsghdr), message)) return Ruling::Fail(EFAULT);
    Ruling ruling =
        OnAddress(call, reinterpret_cast<uint64_t>(message.msg_name), message.msg_namelen, false);
    if (!ruling.allows()) return ruling;
  }
  return Ruling::Allow();
}

Ruling OnProcess(const char* verb, pid_t target) {
  if (target == -1) return Ruling::Block(verb + std::string(" every process"));
  if (target == 0 || (target > 0 ? IsOwnProcess(target) : IsOwnGroup(-target))) {
    return Ruling::Allow();
  }
  if (kill(target, 0) != 0 && errno == ESRCH) return Ruling::Fail(ESRCH);
  return Ruling::Block(verb + (target > 0 ? " process " + std::to_string(target)
                                          : " process group " + std::to_string(-target)));
}

Ruling OnSignal(pid_t target, int signal) {
  if (signal != 0) return OnProcess("signal", target);
  return Ruling::Allow();  // It only asks whether the process exists.
}

Ruling OnSignalByDescriptor(Call& call, int descriptor, int signal) {
  const std::string about = TextOf(ProcPath(call.thread(), "fdinfo/" + std::to_string(descriptor)));
  auto target = static_cast<pid_t>(NumberAfter(about, "\nPid:"));
  if (target == 0) target = ProcessOfPath(call.PlaceOfDescriptor(descriptor).path);
  return target > 0 ? OnSignal(target, signal) : Ruling::Fail(target == 0 ? EBADF : ESRCH);
}

Ruling OnSignalOwner(Call& call, uint64_t address) {
  f_owner_ex owner = {};
  if (!ReadStruct(call, address, owner)) return Ruling::Fail(EFAULT);
  return OnProcess("signal", owner.type == F_OWNER_PGRP ? -owner.pid : owner.pid);
}

}  // namespace sensorium::guard
