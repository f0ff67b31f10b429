#include <fcntl.h>

#include <csignal>

#include "query/base/shell_words.h"
#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/launcher/launch.h"
#include "tools/cmake-sensorium/records/output_log.h"
#include "tools/cmake-sensorium/run/verdicts.h"

namespace sensorium::driver {
namespace {

class LauncherTest : public WorkspaceTest {
 protected:
  LauncherTest() {
    fs::create_directory(invocation_);
    EXPECT_TRUE(UpdateFile(index_, "").ok());
  }

  Arguments Launcher(const std::string& script) const {
    return LauncherArguments(driver_.parent_path() / "../lib/sensorium/launcher",
                             {invocation_, 4096, 0, index_, "a test", {"/bin/sh", "-c", script}});
  }
  fs::path Launch(size_t n = 0) const { return ListDirectory(invocation_).at(n); }

  fs::path invocation_ = root_ / "invocation";
  fs::path index_ = root_ / "index";
};

TEST_F(LauncherTest, PassesOutputOnAndKeepsItWithTheEnding) {
  const Outcome outcome = Run(Launcher("echo $$; echo $SENSORIUM_SPOOL >&2; exit 3"));
  const convert::LaunchRecord record = convert::LoadLaunch(Launch()).value();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, std::to_string(record.pid) + "\n");
  EXPECT_EQ(outcome.err, Launch().string() + "\n");
  EXPECT_EQ(record.test_name, "a test");
  EXPECT_EQ(record.exit_status, 3);
  EXPECT_GT(record.end_ts, 0);
  EXPECT_EQ(fs::status(Launch()).permissions(), fs::perms::owner_all);
  std::map<std::string, std::string> logged;
  for (const convert::OutputLog log = convert::ReadOutputLog(Launch()).value();
       const auto& chunk : log.chunks) {
    logged[chunk.stream] += chunk.data;
  }
  EXPECT_THAT(logged,
              ElementsAre(std::pair("stderr", outcome.err), std::pair("stdout", outcome.out)));
}

TEST_F(LauncherTest, StreamsWithOneDestinationKeepTheirOrder) {
  EXPECT_EQ(CaptureOutput({Launcher("echo 1; echo 2 >&2; echo 3")})->text, "1\n2\n3\n");
  EXPECT_EQ(convert::ReadOutputLog(Launch())->chunks.at(0).stream, "merged");
}

TEST_F(LauncherTest, DiesOfTheProgramsOwnSignal) {
  EXPECT_EQ(CaptureOutput({Launcher("kill -USR1 $$")})->status.signal, SIGUSR1);
  EXPECT_EQ(convert::LoadLaunch(Launch())->exit_signal, SIGUSR1);
}

TEST_F(LauncherTest, LeaksNoDescriptorMaskOrDisposition) {
  const std::string script = "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status";
  const std::string prefix = "trap '' HUP; exec 7</dev/null; ";
  EXPECT_EQ(Shell(prefix + QuoteWords(Launcher(script))).out, Shell(prefix + script).out);
}

TEST_F(LauncherTest, AProgramWhoseReaderIsGoneGetsSigpipe) {
  EXPECT_EQ(Shell(QuoteWords(Launcher("exec yes")) + " | head -1").out, "y\n");
  EXPECT_EQ(convert::LoadLaunch(Launch())->exit_signal, SIGPIPE);
}

TEST_F(LauncherTest, AChildThatOutlivesTheProgramCanStillPrint) {
  const std::string launch =
      QuoteWords(Launcher("(until [ -e go ]; do sleep 0.05; done; echo late) &"));
  EXPECT_EQ(Shell("(" + launch + "; touch go) | cat").out, "late\n");
}

TEST_F(LauncherTest, AFileStaysAFileAndIsLoggedAllTheSame) {
  Shell("echo before >file; " + QuoteWords(Launcher("echo one; test -f /dev/stdout && echo two")) +
        " >>file");
  EXPECT_EQ(ReadFile(build_ / "file"), "before\none\ntwo\n");
  // dd seeks in its output, and fails on a pipe that it cannot read.
  const std::string seeks = "echo dropped; dd if=/dev/null seek=1 conv=notrunc status=none";
  EXPECT_EQ(Shell(QuoteWords(Launcher(seeks)) + " >/dev/null").status, 0);
  for (const auto& [launch, printed] : {std::pair(0, "one\ntwo\n"), {1, "dropped\n"}}) {
    std::string logged;
    const convert::OutputLog log = convert::ReadOutputLog(Launch(launch)).value();
    for (const auto& chunk : log.chunks) logged += chunk.data;
    EXPECT_EQ(logged, printed);
  }
}

TEST_F(LauncherTest, VerdictsGoToTheRunsOfARepeatedTestInOrder) {
  Run(Launcher("false"));
  Run(Launcher("true"));
  std::vector<fs::path> filed;
  VerdictFiler filer(invocation_, index_,
                     [&filed](const fs::path& launch) { filed.push_back(launch); });
  for (const TestResult& result : std::vector<TestResult>{{"another", "timeout"},
                                                          {"a test", "failed"},
                                                          {"a test", "passed"},
                                                          {"a test", "skipped"}}) {
    filer.File(result);
  }
  EXPECT_THAT(filed, ElementsAre(Launch(0), Launch(1)));
  EXPECT_EQ(convert::LoadLaunch(Launch(0))->verdict, "failed");
  EXPECT_EQ(convert::LoadLaunch(Launch(1))->verdict, "passed");
}

class RunTest : public WorkspaceTest {
 protected:
  void SetUp() override {
    WriteProject("C", "add_executable(app main.c)");
    // Runs its argument as a shell command, in a child, and ends as the command did.
    Write("main.c", R"(
      #include <signal.h>
      #include <stdlib.h>
      #include <sys/wait.h>
      int main(int argc, char** argv) {
        int status = system(argv[1]);
        return WIFSIGNALED(status) ? raise(WTERMSIG(status)) : WEXITSTATUS(status);
      })");
    Configure();
  }
};

TEST_F(RunTest, TheProgramHasTheCallersDirectoryInputAndOutput) {
  const Outcome outcome = Shell("echo typed | cmake-sensorium run app -- 'pwd; cat; exit 5'");
  EXPECT_EQ(outcome.status, 5);
  EXPECT_EQ(outcome.out, build_.string() + "\ntyped\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("(exit 5)"), HasSubstr("next: sensorium doctor 2")));
  EXPECT_EQ(Driver({"run", "app", "--", "kill -TERM $$"}).status, 143);

  environment_["SENSORIUM_SPOOL"] = root_;
  EXPECT_EQ(RunApp({"--tier", "off", "--", "echo ${SENSORIUM_SPOOL-unset}"}), "unset\n");
  EXPECT_EQ(ListDirectory(store_ / "traces").size(), 2);
}

TEST_F(RunTest, OnATerminalThereIsProgressAndTheProgramHasATerminal) {
  const UniqueFd master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_EQ(unlockpt(master.get()), 0);
  environment_["TERM"] = "xterm";
  const std::string terminal = ptsname(master.get());
  ASSERT_EQ(
      Shell("cmake-sensorium run app -- 'test -t 1 && echo yes' >" + terminal + " 2>&1").status, 0);
  std::string shown;
  for (char c = 0; read(master.get(), &c, 1) == 1;) shown += c;
  EXPECT_THAT(shown, AllOf(HasSubstr("configuring"), HasSubstr("building 100%"),
                           HasSubstr("\x1b[Kyes\r\n"), HasSubstr("converting")));
}

TEST_F(RunTest, WhatAKilledDriverLeftIsConvertedOnceOrCleaned) {
  const std::string killed = R"(
    rm -f started
    cmake-sensorium run app -- 'touch started; while [ -e started ]; do sleep 0.1; done' &
    while [ ! -e started ] && kill -0 $!; do sleep 0.1; done
    kill -KILL $!
    wait $!
    rm started)";
  Shell(killed);
  EXPECT_THAT(Driver({"convert"}).err, HasSubstr("1 trace"));
  EXPECT_THAT(Driver({"convert"}).err, HasSubstr("nothing to convert"));
  Shell(killed);
  EXPECT_THAT(Driver({"clean"}).err, HasSubstr("leftover spools"));
  EXPECT_THAT(ListDirectory(store_ / "spools"), IsEmpty());
  EXPECT_EQ(ListDirectory(store_ / "traces").size(), 1);
}

}  // namespace
}  // namespace sensorium::driver
