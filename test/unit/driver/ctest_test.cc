#include <set>

#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/run/ctest_arguments.h"
#include "tools/cmake-sensorium/run/verdicts.h"

namespace sensorium::driver {
namespace {

using ::testing::ContainsRegex;
using ::testing::Pair;

using CtestTest = WorkspaceTest;

// Each test's name and ctest's words about it, without the times.
std::multiset<std::string> Results(const std::string& output) {
  std::multiset<std::string> results;
  LineSplitter().Feed(output, [&results](std::string_view line) {
    if (!ParseResultLine(line)) return;
    line.remove_prefix(line.find('#'));
    results.emplace(line.substr(0, line.find_last_of('.') - 3));
  });
  return results;
}

TEST(ResultLine, GivesTheNameAndTheVerdict) {
  const auto read = [](const char* line) {
    const TestResult result = ParseResultLine(line).value_or(TestResult());
    return std::pair(result.name, result.verdict);
  };
  EXPECT_THAT(read(" 1/12 Test  #3: a b. ......   Passed    0.01 sec"), Pair("a b.", "passed"));
  EXPECT_THAT(read("    Test #3: again ...***Timeout   2.01 sec"), Pair("again", "timeout"));
  EXPECT_THAT(read("2/2 Test #2: s ...***Skipped   0.00 sec"), Pair("s", "skipped"));
  EXPECT_THAT(read("2/2 Test #2: e ...***Exception: SegFault  0.00 sec"), Pair("e", "failed"));
  EXPECT_THAT(read("1/1 Test #1: k ...Subprocess aborted***Exception:   0.00 sec"),
              Pair("k", "failed"));
  EXPECT_THAT(read("4: 1/1 Test #1: nested ...   Passed    0.01 sec"), Pair("", ""));
}

TEST_F(CtestTest, EveryKindOfTestKeepsItsVerdict) {
  WriteProject("NONE", R"cmake(
    add_test(old_style true)
    add_test(NAME "odd ]] name; \"$x\" ü" COMMAND sh -c "test \"$#:$1:$2\" = '2::a;b'" sh "" "a;b")
    add_test(fails false)
    add_test(will_fail false)
    add_test(crashes sh -c "kill -SEGV $$")
    add_test(missing no-such-program)
    add_executable(gzip IMPORTED)
    set_target_properties(gzip PROPERTIES IMPORTED_LOCATION "${CMAKE_BINARY_DIR}/gzip")
    add_test(NAME not_built COMMAND gzip --version)
    file(COPY_FILE /bin/true "${CMAKE_BINARY_DIR}/here")
    add_test(found_by_ctest /here)
    add_test(not_executable "${CMAKE_SOURCE_DIR}/CMakeLists.txt")
    file(CONFIGURE OUTPUT script CONTENT "#!/no/such/shell\n")
    file(CHMOD "${CMAKE_BINARY_DIR}/script" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    add_test(no_interpreter script)
    add_test(ignored false)
    add_test(aborts sh -c "kill -ABRT $$")
    set_tests_properties(will_fail crashes missing not_executable PROPERTIES WILL_FAIL ON)
    add_test(skipped sh -c "exit 77")
    set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 77)
    add_test(pass_regex sh -c "echo fine >&2; exit 1")
    set_tests_properties(pass_regex PROPERTIES PASS_REGULAR_EXPRESSION "other;^fine\n$")
    add_test(fail_regex echo TIMEOUT)
    set_tests_properties(fail_regex PROPERTIES FAIL_REGULAR_EXPRESSION TIMEOUT SKIP_RETURN_CODE 0)
    add_test(environment sh -c "test \"$A$B\" = 12")
    set_tests_properties(environment PROPERTIES ENVIRONMENT "A=1;B=2")
    add_test(disabled false)
    set_tests_properties(disabled PROPERTIES DISABLED ON)
    add_test(NAME elsewhere COMMAND true CONFIGURATIONS Other)
    add_subdirectory(sub))cmake");
  Write("sub/CMakeLists.txt", R"cmake(
    add_test(uses_fixture ./made)
    add_test(makes sh -c "cp /bin/true made")
    add_test(removes rm made)
    set_tests_properties(makes PROPERTIES FIXTURES_SETUP made)
    set_tests_properties(removes PROPERTIES FIXTURES_CLEANUP made)
    set_tests_properties(uses_fixture PROPERTIES FIXTURES_REQUIRED made)
    add_test(NAME in_directory COMMAND test -f main.txt WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    add_test(old_style false))cmake");
  Write("sub/main.txt", "");
  Configure();
  Write("build/CTestCustom.cmake", "set(CTEST_CUSTOM_TESTS_IGNORE ignored)");
  for (const std::string options :
       {"-j3", "-R 'will|^fails'", "--rerun-failed", "--repeat until-fail:2 -R uses",
        "-R nothing --no-tests=error"}) {
    const Outcome plain = Shell("ctest " + options);
    const Outcome recorded = Shell("cmake-sensorium test " + options);
    EXPECT_EQ(recorded.status, plain.status) << options << recorded.err;
    EXPECT_EQ(Results(recorded.out), Results(plain.out)) << options;
    EXPECT_EQ(Results(plain.out).empty(), options.starts_with("-R nothing"));
  }
}

TEST(CtestArguments, ValuesAreReadInEveryForm) {
  const CtestArguments parsed =
      ParseCtestArguments({"--output-junit=a.xml", "-Ob.log", "--build-config=Release", "-I", "1,2",
                           "--timeout=5", "--output-on-failure", "--", "-C", "x"})
          .value();
  EXPECT_THAT(parsed.passed_on,
              ElementsAre("--output-junit", Normalized("a.xml"), "-O", Normalized("b.log"), "-I",
                          "1,2", "--timeout", "5", "--output-on-failure", "--", "-C", "x"));
  EXPECT_EQ(parsed.configuration, "Release");
  EXPECT_TRUE(parsed.sets_timeout);
  EXPECT_FALSE(ParseCtestArguments({"--test-dir=elsewhere"}).ok());
}

TEST_F(CtestTest, RerunFailedTakesTheLaterFailuresByName) {
  WriteProject("C", R"(
    if(CMAKE_C_COMPILER_ID STREQUAL Clang)
      add_test(only_here true)
    endif()
    add_test(first false)
    add_test(second false))");
  Configure();
  Shell("ctest -R second");
  EXPECT_THAT(Results(Driver({"test", "--rerun-failed"}).out), ElementsAre(HasSubstr("second")));
  Driver({"test", "-R", "first"});
  EXPECT_THAT(Results(Driver({"test", "--rerun-failed"}).out), ElementsAre(HasSubstr("first")));
}

TEST_F(CtestTest, ATestPresetIsAppliedInTheShadowTreeEvenIfItIsQuiet) {
  WriteProject("C", R"(
    include(CTest)
    add_executable(app main.c)
    add_test(NAME inverted COMMAND app)
    add_test(NAME by_hand COMMAND app)
    set_tests_properties(inverted PROPERTIES WILL_FAIL ON))");
  Write("main.c", "#include <stdlib.h>\nint main(void) { return getenv(\"STRICT\") == NULL; }\n");
  Write("CMakePresets.json", R"({"version": 3,
    "configurePresets": [{"name": "dev", "binaryDir": "${sourceDir}/build"}],
    "testPresets": [
      {"name": "base", "hidden": true, "configurePreset": "dev", "environment": {"STRICT": "1"}},
      {"name": "check", "inherits": "base", "output": {"quiet": true},
       "filter": {"exclude": {"name": "by_hand"}}}]})");
  Configure();
  const auto before = Snapshot(source_);
  const Outcome outcome = Driver({"test", "--preset", "check"});
  EXPECT_EQ(outcome.status, 8);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("1 trace"), ContainsRegex("failed: .* inverted")));
  EXPECT_EQ(Snapshot(source_), before);
}

TEST_F(CtestTest, ATestsPreloadedLibraryActsOnTheTestAlone) {
  WriteProject("C", R"(
    add_library(no_fork SHARED no_fork.c)
    add_executable(app main.c)
    add_test(NAME app COMMAND app)
    set_tests_properties(app PROPERTIES ENVIRONMENT "LD_PRELOAD=./libno_fork.so"))");
  Write("no_fork.c", "int fork(void) { return -1; }\n");
  Write("main.c", "int fork(void);\nint main(void) { return fork() != -1; }\n");
  Configure();
  const Outcome outcome = Driver({"test"});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(Shell("sensorium tree last").out, HasSubstr("fork() -> -1"));
}

TEST_F(CtestTest, TestsThatCtestDiscoversItselfAreRecorded) {
  WriteProject("C", R"cmake(
    add_executable(app main.c)
    if(COMMAND discover_tests)
      discover_tests(COMMAND app DISCOVERY_ARGS list DISCOVERY_MATCH "(.+)" TEST_NAME "t.\\1"
                     TEST_ARGS "run" "\\1")
    endif())cmake");
  Write("main.c", R"(#include <stdio.h>
    int main(int argc, char** argv) { return argc == 2 ? puts("a[\nb;c") < 0 : argv[2][0] != 'a'; })");
  Configure();
  if (Shell("cmake --help-command discover_tests").status != 0) GTEST_SKIP() << "from CMake 4.4 on";
  const Outcome outcome = Driver({"test"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("2 traces"), ContainsRegex("failed: .* t.b;c")));
}

TEST_F(CtestTest, TimeoutsAreScaled) {
  WriteProject("NONE", R"(
    set(DART_TESTING_TIMEOUT 1)
    include(CTest)
    add_test(own sleep 1.5)
    set_tests_properties(own PROPERTIES TIMEOUT 0.75)
    add_test(default sleep 1.5))");
  Configure();
  EXPECT_EQ(Driver({"test", "-j2"}).status, 0);
  EXPECT_THAT(Results(Driver({"test", "-j2", "--timeout-scale", "0.5"}).out),
              ElementsAre(HasSubstr("Timeout"), HasSubstr("Timeout")));
}

TEST_F(CtestTest, DiscoveredTestsAreWrappedAndDiscoveryIsNotRecorded) {
  WriteProject("C", R"(
    include(GoogleTest)
    add_executable(app main.c)
    gtest_discover_tests(app DISCOVERY_TIMEOUT 1)
    gtest_discover_tests(app DISCOVERY_TIMEOUT 1 DISCOVERY_MODE PRE_TEST TEST_PREFIX late.))");
  Write("main.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int main(int argc, char** argv) {
      if (strcmp(argv[1], "--gtest_list_tests") != 0) return getenv("SENSORIUM_SPOOL") == NULL;
      usleep(1200000);
      puts("Suite.\n  Case");
    })");
  Configure();
  const Outcome outcome = Driver({"test"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(Results(outcome.out),
              ElementsAre(HasSubstr(" Suite.Case"), HasSubstr("late.Suite.Case")));
  EXPECT_THAT(outcome.err, HasSubstr("2 traces"));
}

TEST_F(CtestTest, AnInterruptEndsTheTestsAndStillConverts) {
  WriteProject("C", "add_executable(app main.c)\nadd_test(app app)");
  Write("main.c", R"(
    #include <signal.h>
    #include <stdio.h>
    #include <unistd.h>
    int main(void) {
      signal(SIGTERM, SIG_IGN);
      FILE* file = fopen("pid", "w");
      fprintf(file, "%d", getpid());
      fclose(file);
      sleep(100);
    })");
  Configure();
  const Outcome outcome = Shell(R"(
    cmake-sensorium test &
    while [ ! -s ../build.sensorium/pid ] && kill -0 $!; do sleep 0.1; done
    cmake-sensorium convert
    kill $!
    wait $!)");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("still in use"), HasSubstr("1 trace")));
  EXPECT_FALSE(Exists("/proc/" + ReadFile(shadow_ / "pid").value_or("")));
  EXPECT_THAT(ListDirectory(store_ / "spools"), IsEmpty());
}

}  // namespace
}  // namespace sensorium::driver
