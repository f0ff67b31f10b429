// Stands in for mlockall. The kernel's would count the runtime's mappings against RLIMIT_MEMLOCK
// and fill them, so this locks the program's one by one.
#include <fcntl.h>

#include <cerrno>

#include "rt/address_space.h"
#include "rt/system.h"

namespace sensorium::rt {

int LockAll(int flags) SENSORIUM_REPLACES(mlockall);

namespace {

long LockRange(uint64_t start, uint64_t end, bool on_fault) {
  for (uint64_t own = 0; (own = EndOfOwnRange(start)) != 0;) start = own;
  if (start >= end || static_cast<int64_t>(start) < 0) return 0;  // Or it is the kernel's page.
  // The first call only checks the limit. Like mlockall, this ignores pages that cannot be filled.
  const long result = Syscall(SYS_mlock2, start, end - start, MLOCK_ONFAULT);
  if (result == -ENOMEM || result == -EPERM) return result;
  if (!on_fault) Syscall(SYS_mlock, start, end - start);
  return 0;
}

// Each line starts with two hexadecimal addresses.
long LockListedRanges(long maps, bool on_fault) {
  char text[1024];
  uint64_t bounds[3] = {};
  int field = 0;
  for (long size = 0; (size = Syscall(SYS_read, maps, text, sizeof text)) > 0;) {
    for (long at = 0; at < size; ++at) {
      const char letter = text[at];
      if (letter == '\n') {
        if (const long error = LockRange(bounds[0], bounds[1], on_fault); error != 0) return error;
        bounds[0] = bounds[1] = field = 0;
      } else if (field < 2 && (letter == '-' || letter == ' ')) {
        ++field;
      } else {
        bounds[field] = bounds[field] * 16 + (letter <= '9' ? letter - '0' : letter - 'a' + 10);
      }
    }
  }
  return 0;
}

}  // namespace

int LockAll(int flags) {
  const bool is_valid = (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) == 0;
  const long maps = is_valid && (flags & MCL_CURRENT) != 0
                        ? Syscall(arch::kSysOpen, "/proc/self/maps", O_RDONLY | O_CLOEXEC)
                        : -1;
  const bool locks_future = (flags & MCL_FUTURE) != 0;
  long result = 0;
  if (maps >= 0) {
    if (g_locks_new_memory && !locks_future) Syscall(SYS_munlockall);
    result = LockListedRanges(maps, (flags & MCL_ONFAULT) != 0);
    Syscall(SYS_close, maps);
    if (result != 0) Syscall(SYS_munlockall);
    flags &= ~MCL_CURRENT;
  }
  if (result == 0 && (maps < 0 || locks_future)) result = Syscall(SYS_mlockall, flags);
  if (result == 0) g_locks_new_memory = locks_future;
  return AsLibcResult(result);
}

}  // namespace sensorium::rt
