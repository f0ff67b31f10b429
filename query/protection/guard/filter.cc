#include "query/protection/guard/filter.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <optional>

#include "query/protection/guard/rulings.h"

namespace sensorium::guard {
namespace {

using Condition = std::optional<scmp_arg_cmp>;

constexpr scmp_arg_cmp HasBits(unsigned argument, uint64_t mask, uint64_t bits) {
  return {.arg = argument, .op = SCMP_CMP_MASKED_EQ, .datum_a = mask, .datum_b = bits};
}
// The kernel ignores the upper half of an int's register.
constexpr scmp_arg_cmp IntIs(unsigned argument, uint32_t value) {
  return HasBits(argument, UINT32_MAX, value);
}
constexpr scmp_arg_cmp IsNotZero(unsigned argument) {
  return {.arg = argument, .op = SCMP_CMP_NE, .datum_a = 0, .datum_b = 0};
}

struct WatchedCall {
  int number;
  Ruling (*rule)(Call&);
  Condition condition = std::nullopt;
};

// The place that argument `path` names, from the working directory or from the argument before it.
Place Named(Call& c, int path, bool follow = false) { return c.PlaceAt(AT_FDCWD, path, follow); }
Place NamedAt(Call& c, int path) { return c.PlaceAt(c.Int(path - 1), path, false); }

Ruling ChangeNamed(Call& c) { return OnChange(c, Named(c, 0, true)); }
Ruling ChangeLink(Call& c) { return OnChange(c, Named(c, 0)); }
Ruling ChangeOpen(Call& c) { return OnChange(c, c.PlaceOfDescriptor(c.Int(0))); }
Ruling ChangeAt(Call& c, int flags) {
  return OnChange(c, c.PlaceAt(c.Int(0), 1, (flags & AT_SYMLINK_NOFOLLOW) == 0, true));
}
Ruling RenameAt(Call& c) { return OnRename(c, NamedAt(c, 1), NamedAt(c, 3)); }
Ruling LinkAt(Call& c) {
  const bool follow = (c.Int(4) & AT_SYMLINK_FOLLOW) != 0;
  return OnLink(c, c.PlaceAt(c.Int(0), 1, follow, true), NamedAt(c, 3));
}
Ruling Control(Call& c) {
  const Place place = c.PlaceOfDescriptor(c.Int(0));
  return place.type == S_IFREG || place.type == S_IFDIR ? OnChange(c, place) : Ruling::Allow();
}
Ruling Trace(Call& c) { return OnProcess("trace", c.Int(1)); }
Ruling Adjust(Call& c) { return OnProcess("change", c.Int(0)); }
// For setpriority and ioprio_set, which number their kinds of target from `process`.
Ruling Prioritise(Call& c, int process) {
  const int kind = c.Int(0) - process;
  return OnProcess("change", kind == 0 ? c.Int(1) : kind == 1 ? -c.Int(1) : -1);
}
Ruling UseIpc(Call&) { return Ruling::Block("use System V IPC or a message queue"); }

constexpr WatchedCall kAlwaysWatched[] = {
    {SYS_open, [](Call& c) { return OnOpen(c, AT_FDCWD, 0, c.Int(1)); }},
    {SYS_openat, [](Call& c) { return OnOpen(c, c.Int(0), 1, c.Int(2)); }},
    {SYS_creat, [](Call& c) { return OnOpen(c, AT_FDCWD, 0, O_CREAT | O_WRONLY | O_TRUNC); }},
    {SYS_mkdir, [](Call& c) { return OnCreate(c, Named(c, 0)); }},
    {SYS_mkdirat, [](Call& c) { return OnCreate(c, NamedAt(c, 1)); }},
    {SYS_mknod, [](Call& c) { return OnCreate(c, Named(c, 0)); }},
    {SYS_mknodat, [](Call& c) { return OnCreate(c, NamedAt(c, 1)); }},
    {SYS_symlink, [](Call& c) { return OnCreate(c, Named(c, 1)); }},
    {SYS_symlinkat, [](Call& c) { return OnCreate(c, NamedAt(c, 2)); }},
    {SYS_link, [](Call& c) { return OnLink(c, Named(c, 0), Named(c, 1)); }},
    {SYS_linkat, LinkAt},
    {SYS_unlink, [](Call& c) { return OnRemove(c, Named(c, 0)); }},
    {SYS_rmdir, [](Call& c) { return OnRemove(c, Named(c, 0)); }},
    {SYS_unlinkat, [](Call& c) { return OnRemove(c, NamedAt(c, 1)); }},
    {SYS_rename, [](Call& c) { return OnRename(c, Named(c, 0), Named(c, 1)); }},
    {SYS_renameat, RenameAt},
    {SYS_renameat2, RenameAt},
    {SYS_truncate, ChangeNamed},
    {SYS_chmod, ChangeNamed},
    {SYS_chown, ChangeNamed},
    {SYS_utime, ChangeNamed},
    {SYS_utimes, ChangeNamed},
    {SYS_setxattr, ChangeNamed},
    {SYS_removexattr, ChangeNamed},
    {SYS_lchown, ChangeLink},
    {SYS_lsetxattr, ChangeLink},
    {SYS_lremovexattr, ChangeLink},
    {SYS_fchmod, ChangeOpen},
    {SYS_fchown, ChangeOpen},
    {SYS_fsetxattr, ChangeOpen},
    {SYS_fremovexattr, ChangeOpen},
    {SYS_fchmodat, [](Call& c) { return ChangeAt(c, 0); }},
    {SYS_futimesat, [](Call& c) { return ChangeAt(c, 0); }},
    {SYS_fchownat, [](Call& c) { return ChangeAt(c, c.Int(4)); }},
    {SYS_utimensat, [](Call& c) { return ChangeAt(c, c.Int(3)); }},
    {SYS_ioctl, Control, HasBits(1, IOC_IN, IOC_IN)},
    {SYS_chdir, [](Call& c) { return OnEnter(c, Named(c, 0, true)); }},
    {SYS_fallocate, [](Call& c) { return OnAllocate(c, c.Word(3)); },
     HasBits(1, FALLOC_FL_PUNCH_HOLE, 0)},

    {SYS_socket, [](Call& c) { return OnSocket(c, c.Int(0), c.Int(2)); }},
    {SYS_socketpair, [](Call& c) { return OnSocket(c, c.Int(0), c.Int(2)); }},
    {SYS_bind, [](Call& c) { return OnAddress(c, c.Word(1), c.Word(2), true); }},
    {SYS_connect, [](Call& c) { return OnAddress(c, c.Word(1), c.Word(2), false); }},
    {SYS_sendto, [](Call& c) { return OnAddress(c, c.Word(4), c.Word(5), false); }, IsNotZero(4)},
    {SYS_sendmsg, [](Call& c) { return OnMessages(c, c.Word(1), 1); }},
    {SYS_sendmmsg, [](Call& c) { return OnMessages(c, c.Word(1), c.Word(2)); }},
};

// In namespaces, these can name nothing outside.
constexpr WatchedCall kWatchedWithoutNamespaces[] = {
    {SYS_kill, [](Call& c) { return OnSignal(c.Int(0), c.Int(1)); }},
    {SYS_tkill, [](Call& c) { return OnSignal(c.Int(0), c.Int(1)); }},
    {SYS_tgkill, [](Call& c) { return OnSignal(c.Int(0), c.Int(2)); }},
    {SYS_rt_sigqueueinfo, [](Call& c) { return OnSignal(c.Int(0), c.Int(1)); }},
    {SYS_rt_tgsigqueueinfo, [](Call& c) { return OnSignal(c.Int(0), c.Int(2)); }},
    {SYS_pidfd_send_signal, [](Call& c) { return OnSignalByDescriptor(c, c.Int(0), c.Int(1)); }},
    {SYS_fcntl, [](Call& c) { return OnProcess("signal", c.Int(2)); }, IntIs(1, F_SETOWN)},
    {SYS_fcntl, [](Call& c) { return OnSignalOwner(c, c.Word(2)); }, IntIs(1, F_SETOWN_EX)},
    {SYS_ptrace, Trace, IntIs(0, PTRACE_ATTACH)},
    {SYS_ptrace, Trace, IntIs(0, PTRACE_SEIZE)},
    {SYS_process_vm_writev, Adjust},
    {SYS_prlimit64, Adjust, IsNotZero(0)},
    {SYS_sched_setaffinity, Adjust, IsNotZero(0)},
    {SYS_sched_setattr, Adjust, IsNotZero(0)},
    {SYS_sched_setparam, Adjust, IsNotZero(0)},
    {SYS_sched_setscheduler, Adjust, IsNotZero(0)},
    {SYS_migrate_pages, Adjust, IsNotZero(0)},
    {SYS_move_pages, Adjust, IsNotZero(0)},
    {SYS_setpriority, [](Call& c) { return Prioritise(c, PRIO_PROCESS); }},
    {SYS_ioprio_set, [](Call& c) { return Prioritise(c, 1); }},
    {SYS_shmget, UseIpc},
    {SYS_shmat, UseIpc},
    {SYS_shmctl, UseIpc},
    {SYS_semget, UseIpc},
    {SYS_semop, UseIpc},
    {SYS_semtimedop, UseIpc},
    {SYS_semctl, UseIpc},
    {SYS_msgget, UseIpc},
    {SYS_msgsnd, UseIpc},
    {SYS_msgrcv, UseIpc},
    {SYS_msgctl, UseIpc},
    {SYS_mq_open, UseIpc},
    {SYS_mq_unlink, UseIpc},
};

struct RefusedCall {
  int number;
  int error;
  Condition condition = std::nullopt;
};

// Ways around the rulings. Programs expect these errors, from old kernels and from containers.
// Whatever else could reach the outside needs a capability that the command does not have.
constexpr RefusedCall kRefused[] = {
    {SYS_openat2, ENOSYS},
    {SYS_clone3, ENOSYS},
    {SYS_io_uring_setup, ENOSYS},
    {SYS_add_key, ENOSYS},
    {SYS_request_key, ENOSYS},
    {SYS_keyctl, ENOSYS},
    {SYS_pidfd_getfd, ENOSYS},
    {SYS_process_madvise, ENOSYS},
    {SYS_bpf, EPERM},
    {SYS_perf_event_open, EPERM},
    {SYS_setns, EPERM},
    {SYS_unshare, EPERM, HasBits(0, CLONE_NEWUSER, CLONE_NEWUSER)},
    {SYS_clone, EPERM, HasBits(0, CLONE_NEWUSER, CLONE_NEWUSER)},
    {SYS_ioctl, EPERM, IntIs(1, FIOSETOWN)},
    {SYS_ioctl, EPERM, IntIs(1, SIOCSPGRP)},
};

// The tables were made from the calls up to this one, which are those of Linux 6.1.
constexpr uint32_t kLastKnownCall = 450;

bool AddRule(scmp_filter_ctx filter, uint32_t action, int number, const Condition& condition) {
  return seccomp_rule_add_array(filter, action, number, condition ? 1 : 0,
                                condition ? &*condition : nullptr) == 0;
}

bool Applies(const WatchedCall& watched, int number, const Call& call) {
  if (watched.number != number) return false;
  if (!watched.condition || watched.condition->op != SCMP_CMP_MASKED_EQ) return true;
  const scmp_arg_cmp& test = *watched.condition;
  return (call.Word(static_cast<int>(test.arg)) & test.datum_a) == test.datum_b;
}

}  // namespace

std::vector<sock_filter> MakeFilter(Isolation isolation) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (filter == nullptr) return {};
  bool ok = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0;
  for (const WatchedCall& call : kAlwaysWatched) {
    ok = ok && AddRule(filter, SCMP_ACT_NOTIFY, call.number, call.condition);
  }
  if (isolation == Isolation::kNone) {
    for (const WatchedCall& call : kWatchedWithoutNamespaces) {
      ok = ok && AddRule(filter, SCMP_ACT_NOTIFY, call.number, call.condition);
    }
  }
  for (const RefusedCall& call : kRefused) {
    ok = ok && AddRule(filter, SCMP_ACT_ERRNO(call.error), call.number, call.condition);
  }

  // libseccomp has no rule for a range of calls, so that one goes in front of its program.
  std::vector<sock_filter> program = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, kLastKnownCall, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)};
  const size_t in_front = program.size();
  program.resize(BPF_MAXINSNS);
  const int file = memfd_create("filter", MFD_CLOEXEC);
  ok = ok && seccomp_export_bpf(filter, file) == 0;
  const ssize_t size =
      pread(file, &program[in_front], (program.size() - in_front) * sizeof(sock_filter), 0);
  close(file);
  seccomp_release(filter);
  program.resize(ok && size > 0 ? in_front + size / sizeof(sock_filter) : 0);
  return program;
}

Ruling RuleOn(int number, Call& call) {
  for (const WatchedCall& watched : kAlwaysWatched) {
    if (Applies(watched, number, call)) return watched.rule(call);
  }
  for (const WatchedCall& watched : kWatchedWithoutNamespaces) {
    if (Applies(watched, number, call)) return watched.rule(call);
  }
  return Ruling::Fail(ENOSYS);
}

}  // namespace sensorium::guard
