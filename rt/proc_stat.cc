#include "rt/proc_stat.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include "rt/libc_functions.h"
#include "rt/system.h"

SENSORIUM_UNFAKED(getauxval)

namespace sensorium::rt {

// The second field is a name in brackets, which may hold anything.
uint64_t StatField(int64_t pid, int field) {
  char text[1200];
  AppendText(AppendNumber(AppendText(text, "/proc/"), pid), "/stat");
  const long file = Syscall(arch::kSysOpen, text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const long size = Syscall(SYS_read, file, text, sizeof text);
  Syscall(SYS_close, file);
  long at = size - 1;
  while (at > 0 && text[at] != ')') --at;
  if (at <= 0) return 0;
  for (int reached = 2; at < size && reached < field; ++at) reached += text[at] == ' ' ? 1 : 0;
  uint64_t number = 0;
  for (; at < size && text[at] >= '0' && text[at] <= '9'; ++at)
    number = number * 10 + text[at] - '0';
  return number;
}

uint64_t AuxiliaryValue(uint64_t type) { return Libc_getauxval()(type); }

}  // namespace sensorium::rt
