// A failure stays on record: through `gc`, a killed driver, a locked trace and a store with no
// room.
#include <re2/re2.h>

#include <chrono>
#include <thread>

#include "query/trace/sqlite.h"
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

class EvidenceTest : public WorkspaceTest {
 protected:
  // `app` runs its argument in a shell, and fails if that does.
  void SetUpProject(const std::string& tests = "") const {
    Write("main.c",
          "#include <stdlib.h>\nint main(int argc, char** argv) { return system(argv[1]) != 0; }");
    WriteProject("C", "add_executable(app main.c)\n" + tests);
    Configure();
  }

  size_t CountOfTraces() const { return ListDirectory(store_ / "traces").size(); }
};

TEST_F(EvidenceTest, GcDeletesFailuresLast) {
  SetUpProject(R"(
    add_test(NAME broken COMMAND app false)
    foreach(n 1 2 3)
      add_test(NAME passes_${n} COMMAND app true)
    endforeach())");
  Shell("cmake-sensorium test; sensorium gc --keep 2");
  EXPECT_EQ(CountOfTraces(), 2);
  EXPECT_THAT(Shell("sensorium doctor").out, HasSubstr("FAILED broken"));

  Shell("cmake-sensorium test -R passes; sensorium gc --keep 2");
  EXPECT_EQ(CountOfTraces(), 2);
  EXPECT_THAT(Shell("sensorium runs --all").out, AllOf(HasSubstr("broken"), HasSubstr("passes_")));
  Shell("touch -d '3 days ago' $(grep -l broken $SENSORIUM_DIR/traces/*)");
  Shell("sensorium gc --older-than 2d");
  EXPECT_THAT(Shell("sensorium runs --all").out, Not(HasSubstr("broken")));
}

TEST_F(EvidenceTest, AFailedTestWithoutTracedCodeLeavesATrace) {
  WriteProject("NONE", R"(
    add_test(lint sh -c "echo tabs in $0 for $LINT_PASSWORD; exit 3" main.c)
    set_tests_properties(lint PROPERTIES ENVIRONMENT LINT_PASSWORD=canary-value)
    add_test(needs_file true)
    set_tests_properties(needs_file PROPERTIES REQUIRED_FILES absent)
    add_test(disabled false)
    set_tests_properties(disabled PROPERTIES DISABLED ON)
    add_test(fine true))");
  Configure();
  EXPECT_THAT(Driver({"test"}).err, AllOf(HasSubstr("lint (exit 3, no calls recorded)"),
                                          HasSubstr("needs_file (not run, no calls recorded)")));
  EXPECT_EQ(CountOfTraces(), 2);
  EXPECT_THAT(Shell("sensorium doctor").out,
              AllOf(HasSubstr("lint"), HasSubstr("needs_file"), Not(HasSubstr("nothing failed"))));
  EXPECT_EQ(Shell("grep -rq 'tabs in main.c for <redacted>' $SENSORIUM_DIR").status, 0);
  EXPECT_EQ(Shell("grep -rq canary-value $SENSORIUM_DIR").status, 1);
}

TEST_F(EvidenceTest, LastHasCallsAndGcStillKeepsTheUntracedFailure) {
  SetUpProject("add_test(NAME passes COMMAND app true)\nadd_test(lint false)");
  Driver({"test"});
  EXPECT_THAT(Shell("sensorium tree last").out, HasSubstr("main("));
  EXPECT_THAT(Shell("sensorium doctor last").out, HasSubstr("lint"));
  EXPECT_THAT(Shell("sensorium gc --keep 1 >&2; sensorium doctor").out, HasSubstr("lint"));
}

TEST_F(EvidenceTest, WhatAKilledDriverLeftIsNamedAndItsLitterRemoved) {
  SetUpProject();
  RunApp({"--", "true"});
  Shell(R"(
    cmake-sensorium run app -- 'touch started; while [ -e started ]; do sleep 0.1; done' &
    while [ ! -e started ] && kill -0 $!; do sleep 0.1; done
    sensorium runs 2> while-alive
    kill -KILL $!
    wait $!
    rm started
    cd $SENSORIUM_DIR/traces && touch .a.db.$!.AbCdEf.tmp .a.db.redact.$!.tmp .b.db.$PPID.AbCdEf.tmp)");
  const auto names_convert = HasSubstr("`cmake-sensorium convert`");
  EXPECT_THAT(ReadFile(build_ / "while-alive").value_or("?"), Not(names_convert));
  const Outcome doctor = Shell("sensorium doctor");
  EXPECT_THAT(doctor.err, names_convert);
  EXPECT_THAT(doctor.out, AllOf(HasSubstr("OLDER"), Not(HasSubstr("nothing failed"))));
  EXPECT_THAT(Driver({"run", "app", "--", "true"}).err, names_convert);
  EXPECT_THAT(Shell("ls -A $SENSORIUM_DIR/traces").out,
              AllOf(Not(HasSubstr(".a.db")), HasSubstr(".b.db")));
  EXPECT_THAT(Driver({"convert"}).err, HasSubstr("1 trace"));
  EXPECT_EQ(Shell("sensorium runs").err, "");
}

TEST_F(EvidenceTest, TheAdviceForAStoreThatTakesNoTraceYieldsTheTrace) {
  SetUpProject();
  const Outcome recorded = Driver(
      {"run", "app", "--", "rmdir $SENSORIUM_DIR/traces; touch $SENSORIUM_DIR/traces; false"});
  std::string advice;
  ASSERT_TRUE(RE2::PartialMatch(recorded.err, "set SENSORIUM_DIR .* run `(.*)`", &advice))
      << recorded.err;
  environment_["SENSORIUM_DIR"] = root_ / "roomy";
  EXPECT_EQ(Shell(advice).status, 0);
  EXPECT_THAT(Shell("sensorium doctor").out, HasSubstr("FAILED"));
  EXPECT_THAT(ListDirectory(store_ / "spools"), IsEmpty());
}

TEST_F(EvidenceTest, AReaderWaitsForALock) {
  SetUpProject();
  RunApp({"--", "true"});
  trace::Database writer(ListDirectory(store_ / "traces").at(0), trace::Database::Mode::kWrite);
  writer.Execute("BEGIN EXCLUSIVE");
  ASSERT_EQ(writer.status(), absl::OkStatus());
  const std::jthread unlocker([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    writer.Execute("COMMIT");
  });
  EXPECT_THAT(Shell("sensorium tree last").out, HasSubstr("main("));
}

}  // namespace
}  // namespace sensorium::driver
