#include "test/unit/protection/setting.h"

#include <grp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

namespace sensorium::test {
namespace {

constexpr uid_t kAnotherUser = 54321;

// As a container's profile does.
void Forbid(Machine machine) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const auto forbid = [&](int call, int error) {
    ASSERT_EQ(seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), call, 0), 0);
  };
  for (const int call : {SCMP_SYS(unshare), SCMP_SYS(mount), SCMP_SYS(setns)}) forbid(call, EPERM);
  forbid(SCMP_SYS(clone3), ENOSYS);
  for (const uint64_t flag : {CLONE_NEWUSER, CLONE_NEWNS}) {
    const scmp_arg_cmp has = {.arg = 0, .op = SCMP_CMP_MASKED_EQ, .datum_a = flag, .datum_b = flag};
    ASSERT_EQ(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, &has), 0);
  }
  if (machine != Machine::kNoNamespaces) forbid(SCMP_SYS(landlock_create_ruleset), ENOSYS);
  if (machine == Machine::kNoSeccomp) forbid(SCMP_SYS(seccomp), EPERM);
  ASSERT_EQ(seccomp_load(filter), 0);
  seccomp_release(filter);
}

}  // namespace

void SettingTest::SetUp() {
  if (GetParam().as_another_user && geteuid() != 0) GTEST_SKIP() << "only root can change user";
  std::string name = "/tmp/protection a,b:c-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  root_ = Resolved(name);
  subject_ = root_ / "subject";
  shared_ = root_ / "shared";
  temporary_ = root_ / "tmp";
  fs::copy_file(SUBJECT_PROGRAM, subject_);
  fs::copy_file(GUARD_PROGRAM, root_ / "guard");
  // Like a bubblewrap that is setuid, it grants no capability.
  const char* const refusing =
      "#!/bin/sh\ncase \"$*\" in *--cap-add*) exit 1;; esac\nexec bwrap \"$@\"\n";
  ASSERT_TRUE(ReplaceFile(root_ / "refusing", refusing, 0755).ok());
}

void SettingTest::TearDown() {
  if (!root_.empty()) {
    EXPECT_TRUE(RemoveAll(root_).ok());
  }
}

void SettingTest::InSetting(const std::function<void()>& body) {
  const auto enter_and_run = [&] {
    if (GetParam().as_another_user) {
      ASSERT_EQ(chown(root_.c_str(), kAnotherUser, kAnotherUser), 0);
      ASSERT_TRUE(setgroups(0, nullptr) == 0 && setgid(kAnotherUser) == 0 &&
                  setuid(kAnotherUser) == 0);
      prctl(PR_SET_DUMPABLE, 1);
    }
    if (GetParam().machine >= Machine::kNoNamespaces) Forbid(GetParam().machine);
    ASSERT_TRUE(fs::create_directory(shared_) && fs::create_directory(temporary_));
    setenv("TMPDIR", temporary_.c_str(), 1);
    fs::current_path(root_);
    body();
  };
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    enter_and_run();
    std::fflush(nullptr);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

absl::StatusOr<Protection> SettingTest::Choose() const {
  const Machine machine = GetParam().machine;
  return Protection::Choose(root_ / "guard", machine == Machine::kNoOverlays ? root_ / "refusing"
                                             : machine == Machine::kNoBubblewrap
                                                 ? fs::path()
                                                 : FindOnPath("bwrap"));
}

}  // namespace sensorium::test
