#include "rt/waits.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include "rt/abi/usage.h"
#include "rt/libc_functions.h"
#include "rt/pool.h"
#include "rt/storage.h"
#include "rt/system.h"
#include "rt/thread.h"

SENSORIUM_LIBC(wait4)
SENSORIUM_LIBC(waitid)

namespace sensorium::rt {

pid_t Wait(int* status) SENSORIUM_REPLACES(wait);
pid_t Waitpid(pid_t child, int* status, int options) SENSORIUM_REPLACES(waitpid);
pid_t Wait4(pid_t child, int* status, int options, rusage* usage) SENSORIUM_REPLACES(wait4);
int Waitid(idtype_t kind, id_t child, siginfo_t* info, int options) SENSORIUM_REPLACES(waitid);

namespace {

void Witness(pid_t child, int exit_status, int signal, abi::Usage usage = {}) {
  auto* end = Epoch() == 0 ? nullptr : NewLasting<abi::ChildEnd>();
  if (end == nullptr) return;
  *end = {child, exit_status, signal, 0, Ticks(), nullptr, usage};
  Publish(g_header->child_ends, end, &abi::ChildEnd::older);
}

pid_t WaitFor(pid_t child, int* status, int options, rusage* usage) {
  int own_status = 0;
  if (status == nullptr) status = &own_status;
  rusage own_usage;
  if (usage == nullptr) usage = &own_usage;
  const pid_t ended = Libc_wait4()(child, status, options, usage);
  if (ended > 0 && WIFEXITED(*status))
    Witness(ended, WEXITSTATUS(*status), 0, abi::UsageIn(*usage));
  if (ended > 0 && WIFSIGNALED(*status))
    Witness(ended, -1, WTERMSIG(*status), abi::UsageIn(*usage));
  return ended;
}

}  // namespace

void FindWaitFunctions() {
  Libc_wait4();
  Libc_waitid();
}

pid_t Wait(int* status) { return WaitFor(-1, status, 0, nullptr); }
pid_t Waitpid(pid_t child, int* status, int options) {
  return WaitFor(child, status, options, nullptr);
}
pid_t Wait4(pid_t child, int* status, int options, rusage* usage) {
  return WaitFor(child, status, options, usage);
}

int Waitid(idtype_t kind, id_t child, siginfo_t* info, int options) {
  const int result = Libc_waitid()(kind, child, info, options);
  if (result != 0 || info == nullptr || info->si_pid == 0) return result;
  if (info->si_code == CLD_EXITED) Witness(info->si_pid, info->si_status, 0);
  if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
    Witness(info->si_pid, -1, info->si_status);
  return result;
}

}  // namespace sensorium::rt
