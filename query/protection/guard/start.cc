#include "query/protection/guard/start.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include "query/protection/guard/filter.h"
#include "query/protection/guard/rulings.h"

namespace sensorium::guard {
namespace {

// Newer than the oldest headers that this builds with.
struct LandlockRuleset {
  uint64_t file_rights = 0;
  uint64_t network_rights = 0;
  uint64_t scopes = 0;
};
constexpr uint64_t kLandlockTruncate = uint64_t{1} << 14;
constexpr uint64_t kLandlockSocketAndSignalScopes = 3;

// A ruling is made before the kernel reads the call's arguments, and another thread could change
// them in between. So where no mount is read-only, Landlock stands behind the rulings.
bool ApplyLandlock(const OwnFiles& files) {
  const long version =
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  // The first version forbids moving a file between any two directories.
  if (version < 2) return true;
  const uint64_t writing = LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? kLandlockTruncate : 0);
  // The rights from removing a directory to moving a file are consecutive bits.
  const uint64_t naming = 2 * LANDLOCK_ACCESS_FS_REFER - LANDLOCK_ACCESS_FS_REMOVE_DIR;
  const LandlockRuleset handled = {.file_rights = writing | naming,
                                   .scopes = version >= 6 ? kLandlockSocketAndSignalScopes : 0};
  const long ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  const auto allow = [&](const char* path, uint64_t rights) {
    const landlock_path_beneath_attr rule = {.allowed_access = rights,
                                             .parent_fd = open(path, O_PATH | O_CLOEXEC)};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
  };
  for (const std::string& own : files.directories()) allow(own.c_str(), writing | naming);
  for (const char* device : kHarmlessDevices) allow(device, writing);
  allow("/proc", writing);  // A thread is named there.
  return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

// Root keeps what it needs to treat files and its own processes as it did.
bool DropCapabilities() {
  uint32_t kept = 0;
  for (const int capability : {CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_FSETID, CAP_KILL,
                               CAP_SETGID, CAP_SETUID, CAP_NET_BIND_SERVICE}) {
    if (geteuid() == 0) kept |= uint32_t{1} << capability;
  }
  __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, 2> sets = {};
  if (syscall(SYS_capget, &header, sets.data()) != 0) return false;
  kept &= sets[0].permitted;
  sets = {{{.effective = kept, .permitted = kept, .inheritable = 0}, {}}};
  return syscall(SYS_capset, &header, sets.data()) == 0;
}

void SetLimit(int resource, rlim_t value) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

// These stand behind the samples of what the command uses.
void LimitResources(const Bounds& bounds) {
  SetLimit(RLIMIT_CORE, 1);  // Unlike 0, this also keeps a dump from a crash reporter.
  // The limit counts the user's other threads too, which are at most all on the machine.
  SetLimit(RLIMIT_NPROC, NumberAfter(TextOf("/proc/loadavg"), "/") + 2 * bounds.threads);
  const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  std::ignore = write(score, "1000", 4);
  close(score);
}

int LoadFilter(std::vector<sock_filter>& filter) {
  const sock_fprog program = {.len = static_cast<uint16_t>(filter.size()), .filter = filter.data()};
  const auto load = [&](unsigned more) {
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW | more;
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  };
  // Since Linux 5.19, a signal need not interrupt a call that is being ruled on.
  const int listener = load(SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
  return listener >= 0 ? listener : load(0);
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& one) { return one.data(); });
  return pointers;
}

struct Launch {
  const Request& request;
  const OwnFiles& files;
  const sigset_t& signal_mask;
  std::vector<sock_filter> filter;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  Started started = {};
};

Failure ConfineAndExec(Launch& launch) {
  const Request& request = launch.request;
  setsid();
  LimitResources(request.bounds);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !DropCapabilities()) {
    return Cannot("give up privileges");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (chdir(request.directory.c_str()) != 0) return Cannot("enter " + request.directory);
  if (request.isolation == Isolation::kNone && !ApplyLandlock(launch.files)) {
    return Cannot("apply Landlock");
  }
  launch.started.listener = LoadFilter(launch.filter);
  if (launch.started.listener < 0) return Cannot("watch system calls with seccomp");
  sigprocmask(SIG_SETMASK, &launch.signal_mask, nullptr);
  environ = launch.environment.data();  // The program is looked for on the command's PATH.
  execvp(launch.arguments[0], launch.arguments.data());
  return Cannot("start " + request.arguments[0]);
}

}  // namespace

Started Start(const Request& request, const OwnFiles& files, const sigset_t& signal_mask) {
  if (request.arguments.empty()) return {.failure = "there is no command to run"};
  std::vector<std::string> arguments = request.arguments;
  std::vector<std::string> environment = request.environment;
  if (!files.temporary_directory().empty()) {
    // GoogleTest prefers the second.
    for (const std::string name : {"TMPDIR=", "TEST_TMPDIR="}) {
      std::erase_if(environment, [&](const std::string& set) { return set.starts_with(name); });
      environment.push_back(name + files.temporary_directory() + (name == "TMPDIR=" ? "" : "/"));
    }
  }
  Launch launch = {.request = request,
                   .files = files,
                   .signal_mask = signal_mask,
                   .filter = MakeFilter(request.isolation),
                   .arguments = NullTerminated(arguments),
                   .environment = NullTerminated(environment)};
  if (launch.filter.empty()) return {.failure = "libseccomp cannot make a filter that notifies"};

  // Until it execs, the child shares the guard's memory and descriptors, while the guard waits.
  // That is how the listener gets here: sending it would be a call that waits for a ruling.
  const auto child = [](void* shared) -> int {
    Launch& its = *static_cast<Launch*>(shared);
    its.started.failure = ConfineAndExec(its);
    _exit(EXIT_FAILURE);
  };
  alignas(16) static std::array<char, size_t{1} << 20> stack;
  char** const own_environment = environ;
  launch.started.pid = clone(child, stack.data() + stack.size(),
                             CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &launch);
  if (launch.started.pid < 0) launch.started.failure = Cannot("start a process");
  environ = own_environment;
  return launch.started;
}

}  // namespace sensorium::guard
