// libc's functions that take paths, as a process in the view gets them. libc does not call its own
// functions by name, so each that opens files for itself is here too.
#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "rt/abi/view.h"
#include "rt/view/calls.h"
#include "rt/view/next_function.h"

namespace sensorium::view {
namespace {

template <typename Call>
long WithRealArgument(const PathArgument& path, CallArguments& arguments, Call call) {
  if (path.position < 0) return call();
  long& argument = arguments[path.position];
  return WithRealPath(path.directory, rt::Pointer<char>(argument), path.request,
                      [&](const char* real) {
                        argument = static_cast<long>(rt::Address(real));
                        return call();
                      });
}

template <typename Call>
long WithRealArguments(const CallPaths& paths, CallArguments& arguments, Call call) {
  return WithRealArgument(paths.first, arguments,
                          [&] { return WithRealArgument(paths.second, arguments, call); });
}

long Forward(NextFunction& next, const CallPaths& paths, CallArguments& given) {
  return WithRealArguments(paths, given, [&] {
    return next(given[0], given[1], given[2], given[3], given[4], given[5]);
  });
}

Request StreamRequest(const char* mode) {
  long flags = mode[0] == 'w'   ? O_WRONLY | O_CREAT | O_TRUNC
               : mode[0] == 'a' ? O_WRONLY | O_CREAT
                                : O_RDONLY;
  for (; *mode != '\0' && *mode != ','; ++mode) {
    if (*mode == '+') flags |= O_RDWR;
    if (*mode == 'x') flags |= O_EXCL;
  }
  return OpenRequest(flags);
}

// Turns a path that the kernel gave into the user's, and returns its new size.
size_t LeaveMirror(char* path, size_t size) {
  const Settings* settings = CurrentSettings();
  if (settings == nullptr || size <= rt::Length(settings->layer) + sizeof abi::kLayerFiles)
    return size;
  const char* rest = MirroredPath(path);
  if (rest == nullptr) return size;
  size -= rest - path;
  for (size_t i = 0; i < size; ++i) path[i] = rest[i];
  return size;
}

// Tries names in place of the six X's that come `suffix` letters before the end.
template <typename Make>
int MakeTemporary(char* pattern, int suffix, Make make) {
  constexpr char kLetters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  constexpr int kTries = 1000;
  constexpr int kCount = 6;
  const long start = static_cast<long>(rt::Length(pattern)) - suffix - kCount;
  if (suffix < 0 || start < 0 || rt::After(pattern + start, "XXXXXX") == nullptr) {
    errno = EINVAL;
    return -1;
  }
  for (int tries = 0; tries < kTries; ++tries) {
    uint64_t random = rt::Ticks();
    OwnCall(SYS_getrandom, &random, sizeof random);
    for (int i = 0; i < kCount; ++i, random /= sizeof kLetters - 1) {
      pattern[start + i] = kLetters[random % (sizeof kLetters - 1)];
    }
    if (const int made = make(); made >= 0 || errno != EEXIST) return made;
  }
  return -1;
}

int OpenTemporary(char* pattern, int suffix, int flags) {
  return MakeTemporary(pattern, suffix, [&] {
    return open(pattern, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
  });
}

// A descriptor that was opened for reading still leads to the user's file.
template <typename ByPath, typename ByDescriptor>
long SetAttributes(int descriptor, ByPath by_path, ByDescriptor by_descriptor) {
  if (!MayRedirect({Use::kSetAttributes}) ||
      (OwnCall(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
    return by_descriptor();
  }
  return WithPlace(descriptor, "", {Use::kSetAttributes}, [&](const char* real) {
    return *real == '\0' ? by_descriptor() : by_path(real);
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
// Defines the function `name`. Its body has the arguments as `given`, and libc's as `next`.
#define SENSORIUM_DEFINE(name, ...)                                                               \
  long StandIn_##name(long, long, long, long, long, long) SENSORIUM_STANDS_IN_FOR(name);          \
  long StandIn_##name(long first, long second, long third, long fourth, long fifth, long sixth) { \
    [[maybe_unused]] static constinit NextFunction next(#name);                                   \
    CallArguments given = {first, second, third, fourth, fifth, sixth};                           \
    [[maybe_unused]] const auto text = [&](int at) { return rt::Pointer<char>(given[at]); };      \
    [[maybe_unused]] const auto number = [&](int at) { return static_cast<int>(given[at]); };     \
    __VA_ARGS__                                                                                   \
  }
#define SENSORIUM_LIKE(name, call) \
  SENSORIUM_DEFINE(name, return Forward(next, PathsOf(call, given), given);)
#define SENSORIUM_PATH_AT(name, position, request) \
  SENSORIUM_DEFINE(name, return Forward(next, {{position, AT_FDCWD, request}}, given);)
#define SENSORIUM_BOTH(define, name, ...) define(name, __VA_ARGS__) define(name##64, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SENSORIUM_BOTH(SENSORIUM_LIKE, open, arch::kSysOpen)
SENSORIUM_BOTH(SENSORIUM_LIKE, openat, SYS_openat)
SENSORIUM_BOTH(SENSORIUM_LIKE, creat, arch::kSysCreat)
SENSORIUM_BOTH(SENSORIUM_LIKE, truncate, SYS_truncate)
SENSORIUM_BOTH(SENSORIUM_LIKE, stat, arch::kSysStat)
SENSORIUM_BOTH(SENSORIUM_LIKE, lstat, arch::kSysLstat)
SENSORIUM_BOTH(SENSORIUM_LIKE, fstatat, SYS_newfstatat)
SENSORIUM_BOTH(SENSORIUM_LIKE, statfs, SYS_statfs)
SENSORIUM_BOTH(SENSORIUM_LIKE, statvfs, SYS_statfs)
SENSORIUM_LIKE(__open_2, arch::kSysOpen)
SENSORIUM_LIKE(__open64_2, arch::kSysOpen)
SENSORIUM_LIKE(__openat_2, SYS_openat)
SENSORIUM_LIKE(__openat64_2, SYS_openat)
SENSORIUM_LIKE(statx, SYS_statx)
SENSORIUM_LIKE(pathconf, SYS_statfs)
SENSORIUM_LIKE(access, arch::kSysAccess)
SENSORIUM_LIKE(eaccess, arch::kSysAccess)
SENSORIUM_LIKE(euidaccess, arch::kSysAccess)
SENSORIUM_LIKE(faccessat, SYS_faccessat2)
SENSORIUM_LIKE(readlinkat, SYS_readlinkat)
SENSORIUM_LIKE(__readlinkat_chk, SYS_readlinkat)
SENSORIUM_LIKE(__readlink_chk, arch::kSysReadlink)
SENSORIUM_LIKE(chdir, SYS_chdir)
SENSORIUM_LIKE(chmod, arch::kSysChmod)
SENSORIUM_LIKE(lchmod, arch::kSysLchown)
SENSORIUM_LIKE(fchmodat, arch::kSysFchmodat2)
SENSORIUM_LIKE(chown, arch::kSysChown)
SENSORIUM_LIKE(lchown, arch::kSysLchown)
SENSORIUM_LIKE(fchownat, SYS_fchownat)
SENSORIUM_LIKE(utime, arch::kSysUtime)
SENSORIUM_LIKE(utimes, arch::kSysUtimes)
SENSORIUM_LIKE(lutimes, arch::kSysLchown)
SENSORIUM_LIKE(futimesat, arch::kSysFutimesat)
SENSORIUM_LIKE(utimensat, SYS_utimensat)
SENSORIUM_LIKE(getxattr, SYS_getxattr)
SENSORIUM_LIKE(lgetxattr, SYS_lgetxattr)
SENSORIUM_LIKE(listxattr, SYS_listxattr)
SENSORIUM_LIKE(llistxattr, SYS_llistxattr)
SENSORIUM_LIKE(setxattr, SYS_setxattr)
SENSORIUM_LIKE(lsetxattr, SYS_lsetxattr)
SENSORIUM_LIKE(removexattr, SYS_removexattr)
SENSORIUM_LIKE(lremovexattr, SYS_lremovexattr)
SENSORIUM_LIKE(mkdir, arch::kSysMkdir)
SENSORIUM_LIKE(mkdirat, SYS_mkdirat)
SENSORIUM_LIKE(mknod, arch::kSysMknod)
SENSORIUM_LIKE(mknodat, SYS_mknodat)
SENSORIUM_LIKE(mkfifo, arch::kSysMknod)
SENSORIUM_LIKE(mkfifoat, SYS_mknodat)
SENSORIUM_LIKE(symlink, arch::kSysSymlink)
SENSORIUM_LIKE(symlinkat, SYS_symlinkat)
SENSORIUM_LIKE(link, arch::kSysLink)
SENSORIUM_LIKE(linkat, SYS_linkat)
SENSORIUM_LIKE(rename, arch::kSysRename)
SENSORIUM_LIKE(renameat, SYS_renameat)
SENSORIUM_LIKE(renameat2, SYS_renameat2)
SENSORIUM_LIKE(unlink, arch::kSysUnlink)
SENSORIUM_LIKE(unlinkat, SYS_unlinkat)
SENSORIUM_LIKE(rmdir, arch::kSysRmdir)

SENSORIUM_BOTH(SENSORIUM_PATH_AT, fopen, 0, StreamRequest(text(1)))
SENSORIUM_BOTH(SENSORIUM_PATH_AT, freopen, 0, StreamRequest(text(1)))
SENSORIUM_BOTH(SENSORIUM_PATH_AT, scandir, 0, {Use::kList})
SENSORIUM_PATH_AT(opendir, 0, {Use::kList})
SENSORIUM_PATH_AT(posix_spawn_file_actions_addopen, 2, OpenRequest(given[3]))
SENSORIUM_PATH_AT(posix_spawn_file_actions_addchdir_np, 1, {Use::kEnter})

// Programs built for glibc before 2.33 have these, whose first argument is a version.
SENSORIUM_BOTH(SENSORIUM_DEFINE, __xstat,
               return StandIn_stat(given[1], given[2], 0, 0, 0, 0);)
SENSORIUM_BOTH(SENSORIUM_DEFINE, __lxstat,
               return StandIn_lstat(given[1], given[2], 0, 0, 0, 0);)
SENSORIUM_BOTH(SENSORIUM_DEFINE, __fxstatat,
               return StandIn_fstatat(given[1], given[2], given[3], given[4], 0, 0);)

SENSORIUM_BOTH(SENSORIUM_DEFINE, mkstemp, return OpenTemporary(text(0), 0, 0);)
SENSORIUM_BOTH(SENSORIUM_DEFINE, mkostemp, return OpenTemporary(text(0), 0, number(1));)
SENSORIUM_BOTH(SENSORIUM_DEFINE, mkstemps, return OpenTemporary(text(0), number(1), 0);)
SENSORIUM_BOTH(SENSORIUM_DEFINE, mkostemps, return OpenTemporary(text(0), number(1), number(2));)
SENSORIUM_DEFINE(mkdtemp,
  return MakeTemporary(text(0), 0, [&] { return mkdir(text(0), 0700); }) == 0 ? given[0] : 0;)

SENSORIUM_DEFINE(remove, return unlink(text(0)) == 0 ? 0 : errno == EISDIR ? rmdir(text(0)) : -1;)

SENSORIUM_DEFINE(fchmod,
  return SetAttributes(number(0),
                       [&](const char* real) -> long { return chmod(real, number(1)); },
                       [&] { return next(given[0], given[1]); });)
SENSORIUM_DEFINE(futimens,
  const auto* times = rt::Pointer<timespec>(given[1]);
  return SetAttributes(number(0),
                       [&](const char* real) -> long { return utimensat(AT_FDCWD, real, times, 0); },
                       [&] { return next(given[0], times); });)

SENSORIUM_DEFINE(readlink,
  const long size = Forward(next, PathsOf(arch::kSysReadlink, given), given);
  return size < 0 ? size : static_cast<long>(LeaveMirror(text(1), size));)
SENSORIUM_DEFINE(getcwd,
  char* path = rt::Pointer<char>(next(given[0], given[1]));
  if (path != nullptr) LeaveMirror(path, rt::Length(path) + 1);
  return static_cast<long>(rt::Address(path));)

SENSORIUM_DEFINE(realpath,
  char* const resolved = text(1);
  return WithRealPath(AT_FDCWD, text(0), {Use::kEnter}, [&](const char* real) {
    char* path = rt::Pointer<char>(next(real, resolved));
    if (path != nullptr) LeaveMirror(path, rt::Length(path) + 1);
    return static_cast<long>(rt::Address(path));
  });)
SENSORIUM_DEFINE(__realpath_chk, return StandIn_realpath(given[0], given[1], 0, 0, 0, 0);)
SENSORIUM_DEFINE(canonicalize_file_name, return StandIn_realpath(given[0], 0, 0, 0, 0, 0);)

SENSORIUM_BOTH(SENSORIUM_DEFINE, glob,
  auto* found = rt::Pointer<glob_t>(given[3]);
  if ((given[1] & GLOB_ALTDIRFUNC) == 0 && MayRedirect({})) {
    given[1] |= GLOB_ALTDIRFUNC;
    found->gl_opendir = [](const char* path) -> void* { return opendir(path); };
    found->gl_readdir = [](void* directory) { return readdir(static_cast<DIR*>(directory)); };
    found->gl_closedir = [](void* directory) { closedir(static_cast<DIR*>(directory)); };
    found->gl_stat = stat;
    found->gl_lstat = lstat;
  }
  return next(given[0], given[1], given[2], found);)
// clang-format on

// Allocators and sanitizers call this while they start, when looking up libc's is not safe.
long SystemCall(long number, long first, long second, long third, long fourth, long fifth,
                long sixth) SENSORIUM_STANDS_IN_FOR(syscall);
long SystemCall(long number, long first, long second, long third, long fourth, long fifth,
                long sixth) {
  CallArguments given = {first, second, third, fourth, fifth, sixth};
  const CallPaths paths = PathsOf(number, given);
  const auto call = [&] {
    const long result =
        rt::Syscall(number, given[0], given[1], given[2], given[3], given[4], sixth);
    constexpr long kHighestError = 4095;
    if (result >= 0 || result < -kHighestError) return result;
    errno = static_cast<int>(-result);
    return -1L;
  };
  return WithRealArguments(paths, given, call);
}

// The loader searches by who calls it, so a name that stays as it is goes on by a tail call.
void* OpenLibrary(const char* path, int flags) SENSORIUM_STANDS_IN_FOR(dlopen);
void* OpenLibrary(const char* path, int flags) {
  static constinit NextFunction next("dlopen");
  const auto open_library = reinterpret_cast<void* (*)(const char*, int)>(next.Find());
  if (path != nullptr && std::strchr(path, '/') != nullptr && MayRedirect({})) {
    const long opened = WithPlace(AT_FDCWD, path, {}, [=](const char* real) {
      return real == path ? -1 : static_cast<long>(rt::Address(open_library(real, flags)));
    });
    if (opened != -1) return rt::Pointer<void>(opened);
  }
  return open_library(path, flags);
}

// GCC's AddressSanitizer would otherwise refuse to start behind a preloaded library.
const char* SanitizerDefaults() SENSORIUM_STANDS_IN_FOR(__asan_default_options);
const char* SanitizerDefaults() { return "verify_asan_link_order=0"; }

}  // namespace sensorium::view
