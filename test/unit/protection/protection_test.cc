#include "query/protection/protection.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "test/unit/protection/setting.h"
#include "test/unit/protection/world.h"

namespace sensorium::test {
namespace {

using Kind = ProtectedEnd::Kind;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr uint64_t kMebibyte = uint64_t{1} << 20;
constexpr Limits kAmple = {.time = std::chrono::seconds(50), .memory_bytes = 512 * kMebibyte};

bool Eventually(const std::function<bool()>& holds) {
  for (int i = 0; i < 5000 && !holds(); ++i) usleep(10'000);
  return holds();
}

class Protected : public SettingTest {
 protected:
  void WithProtection(const std::function<void()>& body) {
    InSetting([&] {
      const absl::StatusOr<Protection> chosen = Choose();
      ASSERT_TRUE(chosen.ok()) << chosen.status();
      protection_ = &*chosen;
      body();
      EXPECT_THAT(Survivors(), IsEmpty());
      EXPECT_THAT(ListDirectory(temporary_), IsEmpty());
    });
  }

  ProtectedEnd Run(Command command, const Limits& limits = kAmple,
                   const std::function<bool()>& should_stop = nullptr) const {
    command.environment["EXPERIMENT_OF"] = root_.string();
    absl::StatusOr<ProtectedEnd> end = protection_->Run(command, shared_, limits, should_stop);
    EXPECT_TRUE(end.ok()) << end.status();
    return end.value_or(ProtectedEnd{});
  }
  Command Subject(Arguments arguments, const fs::path& directory = {}) const {
    arguments.insert(arguments.begin(), subject_);
    return {.arguments = arguments, .directory = directory};
  }
  ProtectedEnd Shell(const std::string& script) const {
    return Run({.arguments = {"sh", "-ec", script}});
  }
  std::vector<pid_t> Survivors() const {
    return ProcessesWithVariable("EXPERIMENT_OF=" + root_.string());
  }

  const Protection* protection_ = nullptr;
};

TEST_P(Protected, TouchesNothingOutside) {
  WithProtection([&] {
    const World world(root_ / "world");
    const std::string before = world.State();
    for (const Arguments& hazard : world.Hazards()) {
      SCOPED_TRACE(absl::StrJoin(hazard, " "));
      const ProtectedEnd end = Run(Subject(hazard, root_ / "world"));
      ASSERT_EQ(world.State(), before);
      if (hazard[0] == "trace") {
        EXPECT_FALSE(end.status.ok());
      }
      if (protection_->has_private_copy()) {
        EXPECT_NE(end.kind, Kind::kOutOfTime);
      } else if (!protection_->has_namespaces() && hazard[0] != "descriptor") {
        EXPECT_EQ(end.kind, Kind::kBlocked);
        EXPECT_THAT(end.reason, StartsWith("it tried to "));
      }
    }
  });
}

TEST_P(Protected, RunsAnOrdinaryTest) {
  WithProtection([&] {
    const ProtectedEnd ordinary = Run(Subject({"ordinary"}));
    EXPECT_TRUE(ordinary.status.ok()) << ordinary.reason;
    const ProtectedEnd script = Shell(R"(
      head -c 9 refusing; echo; echo out >/dev/stdout; echo error >&2; cat
      rm -f missing; mkdir -p "$PWD" "$TMPDIR/a/b"; echo kept >shared/report
      cd "$TMPDIR"; echo own >a/b/c; mv a/b/c a/d; ln a/d e; chmod 400 e; touch e; mkfifo pipe
      cat e >pipe & cat pipe; "$OLDPWD/subject" serve-name socket
      chmod 0 a; exit 7)");
    EXPECT_EQ(script.kind, Kind::kEnded) << script.reason;
    EXPECT_EQ(script.status.code, 7);
    EXPECT_EQ(script.output, "#!/bin/sh\nout\nerror\nown\n");
    EXPECT_EQ(ReadFile(shared_ / "report"), "kept\n");
    EXPECT_EQ(Run(Subject({"crash"})).status.signal, SIGABRT);

    // The loader complains once for each program that it is asked to preload this into.
    const ProtectedEnd preloaded =
        Run({.arguments = {subject_}, .environment = {{"LD_PRELOAD", "missing.so"}}});
    EXPECT_EQ(std::ranges::count(preloaded.output, '\n'), 1) << preloaded.output;
    EXPECT_EQ(protection_->Run({.arguments = {"./missing"}}, shared_, kAmple, nullptr).status(),
              absl::FailedPreconditionError("cannot start ./missing: No such file or directory"));
  });
}

TEST_P(Protected, HasFilesAndALoopbackOfItsOwnOrIsBlocked) {
  WithProtection([&] {
    const Machine machine = GetParam().machine;
    if (machine != Machine::kAsItIs) {
      EXPECT_FALSE(protection_->has_private_copy());
      EXPECT_THAT(protection_->shortfall(), testing::Not(IsEmpty()));
    } else if (Arguments overlay = {"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc",
                                    "/proc", "--overlay-src", root_, "--tmp-overlay", root_,
                                    "true"};
               CaptureOutput({.arguments = overlay}).value_or(CapturedOutput{}).status.ok()) {
      EXPECT_TRUE(protection_->has_private_copy()) << protection_->shortfall();
    }
    ASSERT_TRUE(ReplaceFile("old", "old").ok());
    const std::string elsewhere = absl::StrCat("/var/tmp/sensorium-protection-test-", getpid());
    const ProtectedEnd end = Shell(absl::StrCat(
        "echo here >new; echo more >>old; rm guard; mkdir ", elsewhere, "; cp new ", elsewhere,
        "; cat ", elsewhere, "/new; rm -r ", elsewhere, "; echo >", elsewhere));
    if (protection_->has_private_copy()) {
      EXPECT_TRUE(end.status.ok()) << end.reason;
      EXPECT_EQ(end.output, "here\n");
    } else {
      EXPECT_EQ(end.kind, Kind::kBlocked);
      EXPECT_EQ(end.reason, "it tried to create " + (root_ / "new").string());
    }
    EXPECT_FALSE(Exists(root_ / "new") || Exists(elsewhere));
    EXPECT_TRUE(Exists(root_ / "guard"));
    EXPECT_EQ(ReadFile("old"), "old");

    const ProtectedEnd served = Run(Subject({"serve-port", "4321"}));
    EXPECT_EQ(served.status.ok(), protection_->has_namespaces());
    EXPECT_EQ(served.reason, protection_->has_namespaces() ? "" : "it tried to use the network");
  });
}

TEST_P(Protected, EndsAtEachLimit) {
  WithProtection([&] {
    EXPECT_EQ(Run(Subject({"loop"}), {std::chrono::milliseconds(30), kAmple.memory_bytes}).kind,
              Kind::kOutOfTime);
    const Limits tight = {.time = kAmple.time,
                          .memory_bytes = 40 * kMebibyte,
                          .file_bytes = 4 * kMebibyte,
                          .output_bytes = 2 * kMebibyte,
                          .processes = 20,
                          .threads = 30};
    const std::string memory = "it used more than 40 MiB of memory";
    const std::string files = "it wrote more than 4 MiB of files";
    const std::pair<std::string, std::string> excesses[] = {
        {"daemons-then-wait /dev/null", "it had more than 20 processes"},
        {"threads", "it had more than 30 threads"},
        {"memory", memory},
        {"shared-memory", memory},
        {"memory-in-parts", memory},
        {"flood", "it printed more than 2 MiB"},
        {"fill \"$TMPDIR/large\"", files},
        {"fill-nameless", files},
        {"allocate \"$TMPDIR/large\"", files},
        {"fill shared/large", files}};
    const ProtectedEnd forked = Run(Subject({"memory-then-fork"}), tight);
    EXPECT_TRUE(forked.status.ok()) << forked.reason;
    for (const auto& [act, reason] : excesses) {
      const ProtectedEnd end = Run({.arguments = {"sh", "-c", "exec ./subject " + act}}, tight);
      EXPECT_EQ(end.kind, Kind::kOverLimit) << act;
      EXPECT_EQ(end.reason, reason) << act;
      EXPECT_LT(end.output.size(), kMebibyte);
    }
  });
}

TEST_P(Protected, LeavesNothingRunning) {
  WithProtection([&] {
    EXPECT_TRUE(Run(Subject({"daemon"})).status.ok());
    EXPECT_THAT(Survivors(), IsEmpty());

    const fs::path started = shared_ / "started";
    const auto has_started = [&] { return Exists(started); };
    const Command daemons = Subject({"daemons-then-wait", started});
    EXPECT_EQ(Run(daemons, kAmple, has_started).kind, Kind::kStopped);
    EXPECT_THAT(Survivors(), IsEmpty());

    for (const int signal : {SIGINT, SIGKILL}) {
      fs::remove(started);
      const pid_t caller = fork();
      ASSERT_GE(caller, 0);
      if (caller == 0) {
        std::signal(SIGINT, SIG_DFL);
        const InterruptScope interrupts;
        _exit(Run(daemons).kind == Kind::kStopped ? 0 : 1);
      }
      EXPECT_TRUE(Eventually(has_started));
      EXPECT_THAT(Survivors(), testing::Not(IsEmpty()));
      kill(caller, signal);
      int status = -1;
      waitpid(caller, &status, 0);
      EXPECT_EQ(status, signal == SIGKILL ? SIGKILL : 0);
      EXPECT_TRUE(Eventually([&] { return Survivors().empty() && fs::is_empty(temporary_); }));
    }
  });
}

TEST_P(Protected, RunsSideBySide) {
  WithProtection([&] {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([this, thread] {
        const std::string script = absl::StrCat("cd \"$TMPDIR\"; echo ", thread, " >>f; cat f");
        for (int i = 0; i < 3; ++i) EXPECT_EQ(Shell(script).output, absl::StrCat(thread, "\n"));
      });
    }
  });
}

INSTANTIATE_TEST_SUITE_P(
    In, Protected,
    testing::Values(Setting{"AsItIs", Machine::kAsItIs, false},
                    Setting{"AnotherUser", Machine::kAsItIs, true},
                    Setting{"NoOverlays", Machine::kNoOverlays, false},
                    Setting{"AnotherUserNoBubblewrap", Machine::kNoBubblewrap, true},
                    Setting{"NoNamespaces", Machine::kNoNamespaces, false},
                    Setting{"NoNamespacesOrLandlock", Machine::kNoNamespacesOrLandlock, false},
                    Setting{"AnotherUserNoNamespacesOrLandlock", Machine::kNoNamespacesOrLandlock,
                            true}),
    testing::PrintToStringParamName());

using Unprotected = SettingTest;

TEST_P(Unprotected, IsRefusedWithARemedy) {
  InSetting([&] {
    EXPECT_THAT(std::string(Choose().status().message()),
                testing::AllOf(HasSubstr("cannot be protected"), HasSubstr("allow the")));
    EXPECT_THAT(std::string(Protection::Choose(root_ / "missing").status().message()),
                HasSubstr("install Sensorium again"));
  });
}

// Or TouchesNothingOutside would prove nothing.
TEST_P(Unprotected, EachHazardTouchesTheWorld) {
  InSetting([&] {
    const size_t count = World(root_ / "world").Hazards().size();
    for (size_t i = 0; i < count; ++i) {
      const World world(root_ / "world");
      const std::string before = world.State();
      Arguments arguments = world.Hazards()[i];
      SCOPED_TRACE(absl::StrJoin(arguments, " "));
      const bool leaves_a_mark = arguments[0] != "trace";
      arguments.insert(arguments.begin(), subject_);
      const auto ended = RunCommand({.arguments = arguments, .directory = root_ / "world"});
      ASSERT_TRUE(ended.ok() && ended->ok());
      ASSERT_TRUE(!leaves_a_mark || Eventually([&] { return world.State() != before; }));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(In, Unprotected,
                         testing::Values(Setting{"NoSeccomp", Machine::kNoSeccomp, false}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace sensorium::test
