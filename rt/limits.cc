// Stands in for libc's functions on resource limits, for the two that the runtime makes up for.
#include <sys/resource.h>

#include "rt/address_space.h"
#include "rt/shared_memory_child.h"
#include "rt/stack_room.h"
#include "rt/system.h"

namespace sensorium::rt {

int Prlimit(int process, int resource, const rlimit* limit, rlimit* old)
    SENSORIUM_REPLACES(prlimit);
int Prlimit64(int process, int resource, const rlimit* limit, rlimit* old)
    SENSORIUM_REPLACES(prlimit64);
int Getrlimit(int resource, rlimit* limit) SENSORIUM_REPLACES(getrlimit);
int Getrlimit64(int resource, rlimit* limit) SENSORIUM_REPLACES(getrlimit64);
int Setrlimit(int resource, const rlimit* limit) SENSORIUM_REPLACES(setrlimit);
int Setrlimit64(int resource, const rlimit* limit) SENSORIUM_REPLACES(setrlimit64);

namespace {

long ChangeLimit(int process, int resource, const rlimit* limit, rlimit* old) {
  const bool is_ours = !t_is_lent && (process == 0 || process == Syscall(SYS_getpid));
  if (!is_ours || resource != RLIMIT_AS) {
    const long result = Syscall(SYS_prlimit64, process, resource, limit, old);
    if (is_ours && resource == RLIMIT_STACK && limit != nullptr) GrowMainStack();
    return result;
  }
  const rlimit before = ProgramsAddressLimit();
  long result = limit == nullptr ? 0 : SetProgramsAddressLimit(*limit);
  if (result == 0) result = Syscall(SYS_prlimit64, 0, resource, 0, old);  // For a bad pointer.
  if (result == 0 && old != nullptr) *old = before;
  return result;
}

}  // namespace

int Prlimit(int process, int resource, const rlimit* limit, rlimit* old) {
  return AsLibcResult(ChangeLimit(process, resource, limit, old));
}
int Prlimit64(int process, int resource, const rlimit* limit, rlimit* old) {
  return Prlimit(process, resource, limit, old);
}
int Getrlimit(int resource, rlimit* limit) { return Prlimit(0, resource, nullptr, limit); }
int Getrlimit64(int resource, rlimit* limit) { return Getrlimit(resource, limit); }
int Setrlimit(int resource, const rlimit* limit) { return Prlimit(0, resource, limit, nullptr); }
int Setrlimit64(int resource, const rlimit* limit) { return Setrlimit(resource, limit); }

}  // namespace sensorium::rt
