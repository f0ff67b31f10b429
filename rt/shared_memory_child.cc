#include "rt/shared_memory_child.h"

#include <sched.h>

#include "rt/fork.h"
#include "rt/libc_functions.h"
#include "rt/process.h"
#include "rt/system.h"
#include "rt/thread.h"

SENSORIUM_LIBC(clone)

namespace sensorium::rt {

constinit thread_local bool t_is_lent = false;

int Clone(int (*routine)(void*), void* stack, int flags, void* argument, void* parent_id,
          void* storage, void* child_id) SENSORIUM_REPLACES(clone);
int Vfork() SENSORIUM_REPLACES(vfork);

// The first returns the state that the second puts back: the gate, or 0 if it was lent already.
uint32_t LendThread() __asm__("sensorium_lend_thread");
int TakeThreadBack(long result, uint32_t gate) __asm__("sensorium_take_thread_back");

__attribute__((used)) uint32_t LendThread() {
  const uint32_t gate = t_is_lent ? 0 : t_local.gate;
  t_local.gate = kBusyGate;
  t_is_lent = true;
  return gate;
}

__attribute__((used)) int TakeThreadBack(long result, uint32_t gate) {
  if (gate != 0) {
    t_is_lent = false;
    t_local.gate = gate;
  }
  return AsLibcResult(result);
}

__attribute__((naked)) int Vfork() {
  SENSORIUM_VFORK_BODY("sensorium_lend_thread", "sensorium_take_thread_back");
}

namespace {

struct ChildRoutine {
  int (*routine)(void*);
  void* argument;
};

// The child reads its own copy of its parent's stack. When it returns, libc makes a raw exit.
int RunCopiedChild(void* carried) {
  const ChildRoutine child = *static_cast<ChildRoutine*>(carried);
  InForkedChild();
  const int status = child.routine(child.argument);
  RecordExit(status);
  return status;
}

}  // namespace

int Clone(int (*routine)(void*), void* stack, int flags, void* argument, void* parent_id,
          void* storage, void* child_id) {
  // In a namespace of its own, a child could not say which process it is.
  if ((flags & (CLONE_VM | CLONE_SETTLS | CLONE_NEWPID)) == 0 && routine != nullptr &&
      Epoch() != 0) {
    ChildRoutine carried = {routine, argument};
    BeforeFork();
    const int child =
        Libc_clone()(RunCopiedChild, stack, flags, &carried, parent_id, storage, child_id);
    AfterFork();
    return child;
  }
  const bool lends = (flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == (CLONE_VM | CLONE_VFORK);
  // Otherwise such a child runs beside this thread, with the same thread-local variables.
  if (!lends && (flags & (CLONE_VM | CLONE_SETTLS)) == CLONE_VM) t_own_stack.top = nullptr;
  const uint32_t gate = lends ? LendThread() : 0;
  const int child = Libc_clone()(routine, stack, flags, argument, parent_id, storage, child_id);
  TakeThreadBack(0, gate);
  return child;
}

}  // namespace sensorium::rt
