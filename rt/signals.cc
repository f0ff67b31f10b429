#include "rt/signals.h"

#include <ucontext.h>

#include <cerrno>
#include <csignal>

#include "rt/evidence.h"
#include "rt/faults.h"
#include "rt/journal.h"
#include "rt/lasting_memory.h"
#include "rt/libc_functions.h"
#include "rt/process.h"
#include "rt/steps.h"
#include "rt/system.h"

#pragma GCC visibility push(default)
// libc's other name for sigaction spares a look-up that may not be possible yet. So do ssignal and
// sysv_signal below.
extern "C" int LibcSigaction(int, const struct sigaction*,
                             struct sigaction*) __asm__("__sigaction");
#pragma GCC visibility pop

namespace sensorium::rt {

using Action = struct sigaction;

int Sigaction(int signal, const Action* action, Action* old) SENSORIUM_REPLACES(sigaction);
sighandler_t Signal(int signal, sighandler_t handler) SENSORIUM_REPLACES(signal);
sighandler_t SysvSignal(int signal, sighandler_t handler) SENSORIUM_REPLACES(__sysv_signal);
int Sigaltstack(const stack_t* stack, stack_t* old) SENSORIUM_REPLACES(sigaltstack);

namespace {

constexpr uint64_t kOverflowDistance = 64 * 1024;

// What the program believes the kernel has, wherever the kernel has OnSignal.
struct Disposition {
  sighandler_t handler;
  int flags;
};
Disposition g_dispositions[NSIG];
bool g_watching;

bool IsFault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
         signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

void OnSignal(int signal, siginfo_t* info, void* context);

// Turns the program's action into the one that the kernel is given.
void Intercept(int signal, Action& action) {
  const bool is_default = action.sa_handler == SIG_DFL;
  if (action.sa_handler == SIG_IGN || (is_default && !IsFault(signal))) return;
  action.sa_sigaction = OnSignal;
  // Forcing the alternate stack on the program's own handler would run it where it could not have.
  action.sa_flags |= SA_SIGINFO | (is_default ? SA_ONSTACK : 0);
}

void Watch(int signal) {
  Action action;
  if (LibcSigaction(signal, nullptr, &action) != 0 || action.sa_sigaction == OnSignal) return;
  g_dispositions[signal] = {action.sa_handler, action.sa_flags};
  Intercept(signal, action);
  if (action.sa_sigaction == OnSignal) LibcSigaction(signal, &action, nullptr);
}

// The signal is delivered again, with the same details, as soon as the handler returns.
void TakeDefaultAction(int signal, siginfo_t* info) {
  const uint64_t default_action[arch::kKernelSignalActionSize / sizeof(uint64_t)] = {};
  Syscall(SYS_rt_sigaction, signal, default_action, 0, arch::kKernelSignalSetSize);
  const long process = Syscall(SYS_getpid);
  const long thread = Syscall(SYS_gettid);
  if (Syscall(SYS_rt_tgsigqueueinfo, process, thread, signal, info) != 0) {
    Syscall(SYS_tgkill, process, thread, signal);
  }
}

void RunProgramHandler(sighandler_t handler, const HandledFault& fault, siginfo_t* info,
                       void* context) {
  Recorder* recorder = Epoch() == 0 ? nullptr : t_local.recorder;
  if (recorder == nullptr) return arch::CallSignalHandler(handler, fault.signal, info, context);
  const bool is_first_fault = IsFault(fault.signal) && !IsHandlingFault(*recorder);
  if (is_first_fault) {
    recorder->fault = fault;
    recorder->fault.frame = InnermostFrame();
    recorder->fault.frame_number = recorder->fault.frame->call.number;
  }
  void** recovery = recorder->memory.Suspend();
  // When a signal comes is a matter of timing, so its handler's calls are no part of the hash.
  if (const Probe probe; probe.recorder() != nullptr) BeginApart(*recorder, nullptr);
  if (t_local.gate == kBusyGate) t_local.has_waiting_probe = true;
  arch::CallSignalHandler(handler, fault.signal, info, context);
  if (Epoch() == 0 || t_local.recorder != recorder) return;  // It forked.
  if (const Probe probe; probe.recorder() != nullptr) EndApart(*recorder, nullptr);
  recorder->memory.Resume(recovery);
  if (is_first_fault) recorder->fault = {};
}

void OnSignal(int signal, siginfo_t* info, void* context) {
  auto& machine = *static_cast<ucontext_t*>(context);
  const bool is_bad_access = (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0;
  if (is_bad_access && t_local.recorder != nullptr && t_local.recorder->memory.Recover(machine)) {
    return;
  }
  const uint64_t stack = arch::StackPointer(machine);
  const bool stack_overflow =
      is_bad_access && Address(info->si_addr) + kOverflowDistance - stack < 2 * kOverflowDistance;
  // The kernel does not say where an access to an impossible address was to.
  const uint64_t address =
      is_bad_access && info->si_code != SI_KERNEL ? Address(info->si_addr) : abi::kNoAddress;
  const HandledFault fault = {signal,  stack_overflow, arch::ProgramCounter(machine),
                              address, nullptr,        0};

  const Disposition disposition = g_dispositions[signal];
  if (disposition.handler == SIG_IGN) return;  // Changed while this signal was on its way.
  if (disposition.handler == SIG_DFL) {
    if (IsFault(signal)) RecordSignalEnding(fault);
    return TakeDefaultAction(signal, info);
  }
  if ((disposition.flags & SA_RESETHAND) != 0 && IsFault(signal) && IsRecordedProcess()) {
    Watch(signal);
    g_dispositions[signal].flags = disposition.flags;
  }
  CallOnProgramStack([&] { RunProgramHandler(disposition.handler, fault, info, context); });
}

// libc chooses the flags, since only it knows what siginterrupt was told.
sighandler_t SetHandler(sighandler_t (*set)(int, sighandler_t), int signal, sighandler_t handler) {
  sighandler_t old = set(signal, handler);
  if (!g_watching || old == SIG_ERR) return old;
  if (reinterpret_cast<void*>(old) == reinterpret_cast<void*>(OnSignal))
    old = g_dispositions[signal].handler;
  if (IsRecordedProcess()) Watch(signal);
  return old;
}

bool IsLent(const stack_t& stack) {
  return t_local.recorder != nullptr && stack.ss_sp == t_local.recorder->signal_stack &&
         (stack.ss_flags & SS_DISABLE) == 0;
}

}  // namespace

int Sigaction(int signal, const Action* action, Action* old) {
  if (!g_watching || signal < 1 || signal >= NSIG) return LibcSigaction(signal, action, old);
  const Disposition before = g_dispositions[signal];
  Action intercepted;
  // A vfork child shares the table with its parent, but not the dispositions.
  if (action != nullptr && IsRecordedProcess()) {
    Copy(&intercepted, action, sizeof intercepted);
    Intercept(signal, intercepted);
    if (intercepted.sa_sigaction == OnSignal && action->sa_sigaction != OnSignal) {
      g_dispositions[signal] = {action->sa_handler, action->sa_flags | arch::kSignalRestorerFlag};
    }
    action = &intercepted;
  }
  if (LibcSigaction(signal, action, old) != 0) return -1;
  if (old != nullptr && old->sa_sigaction == OnSignal) {
    old->sa_handler = before.handler;
    old->sa_flags = (before.flags & ~SA_RESTART) | (old->sa_flags & SA_RESTART);
    if ((before.flags & arch::kSignalRestorerFlag) == 0) old->sa_restorer = nullptr;
  } else if (old != nullptr && old->sa_handler == SIG_DFL && (before.flags & SA_RESETHAND) != 0 &&
             old->sa_flags == (before.flags | SA_SIGINFO)) {
    old->sa_flags = before.flags;  // The kernel reset the handler and left the flags.
  }
  return 0;
}

sighandler_t Signal(int signal, sighandler_t handler) {
  return SetHandler(ssignal, signal, handler);
}

sighandler_t SysvSignal(int signal, sighandler_t handler) {
  return SetHandler(sysv_signal, signal, handler);
}

int Sigaltstack(const stack_t* stack, stack_t* old) {
  if (AsLibcResult(Syscall(SYS_sigaltstack, stack, old)) != 0) return -1;
  if (old != nullptr && IsLent(*old)) *old = {nullptr, SS_DISABLE, 0};
  if (stack != nullptr && t_local.recorder != nullptr) LendSignalStack(*t_local.recorder);
  return 0;
}

void WatchSignals() {
#ifndef SENSORIUM_STATIC
  // If libc comes first, the program's calls never get here. This name is one that neither a
  // sanitizer nor a test's fake takes.
  if (FindSymbol(RTLD_DEFAULT, "__sysv_signal") == FindInLibc("sysv_signal")) return;
#endif
  const int saved_errno = errno;  // libc refuses the signals that it keeps for itself.
  for (int signal = 1; signal < NSIG; ++signal) Watch(signal);
  errno = saved_errno;
  g_watching = true;
  FindLastingMemory();
}

bool WatchesSignals() { return g_watching; }

void LendSignalStack(Recorder& recorder) {
  stack_t present{};
  if (!g_watching || Syscall(SYS_sigaltstack, 0, &present) != 0 ||
      (present.ss_flags & SS_DISABLE) == 0) {
    return;
  }
  const stack_t lent = {recorder.signal_stack, 0, sizeof recorder.signal_stack};
  Syscall(SYS_sigaltstack, &lent, 0);
}

bool TakeBackSignalStack(Recorder& recorder) {
  stack_t present{};
  Syscall(SYS_sigaltstack, 0, &present);
  const stack_t none = {nullptr, SS_DISABLE, 0};
  return present.ss_sp != recorder.signal_stack || Syscall(SYS_sigaltstack, &none, 0) == 0;
}

}  // namespace sensorium::rt
