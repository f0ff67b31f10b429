// A build's writes among the user's files are its own.
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/shell_words.h"
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

class SourceViewTest : public WorkspaceTest {
 protected:
  SourceViewTest() { environment_["GATES"] = root_; }

  // Names, kinds, modes, link targets, change times and contents.
  std::string Everything(const fs::path& directory) const {
    return Shell(absl::StrCat("cd ", QuoteWord(directory.string()),
                              " && find . -name build.sensorium -prune -o -type d -print -o "
                              "-printf '%p %M %n %l %C@\\n' -type f -exec cksum {} + | sort"))
        .out;
  }

  std::string TestOutput() const {
    const Outcome outcome = Driver({"test", "-V"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }

  void WriteMain(const std::string& before, const std::string& printed) const {
    Write("main.c", absl::StrCat("#include <stdio.h>\n", before,
                                 "\nint main(void) { printf(\"is %d\\n\", ", printed, "); }\n"));
  }

  static constexpr char kApp[] = "add_executable(app main.c)\nadd_test(NAME app COMMAND app)\n";
  // Says where it is, and waits while its file is there.
  static constexpr char kGate[] =
      R"(echo $$ >>"$GATES/at"; while [ -e "$GATES/hold" ]; do sleep 0.05; done)";
  static constexpr char kUntilAtGate[] =
      R"(while [ ! -s "$GATES/at" ] && kill -0 $!; do sleep 0.05; done; )";
};

// None depends on the order of a directory's names, as copying one into itself would.
std::string RandomSteps(std::mt19937& random, int count) {
  const Arguments steps = {
      "echo $N >$A",       "echo $N >>$A",     "rm $A",
      "rm -r $A",          "mkdir $A",         "mkdir -p $A/b",
      "rmdir $A",          "mv -T $A $B",      "cp -RT $A new && mv -T new $B; rm -r new",
      "ln -sT $PWD/$A $B", "ln -sT ../a $B",   "test -f $A && chmod +x $A",
      "sed -i s/1/2/ $A",  "truncate -s 1 $A", "(cd $A && echo $N >c)",
      "cmake -E touch $A", "cat $A",           "ls $A"};
  const auto path = [&] {
    std::string text(1, static_cast<char>('a' + random() % 3));
    for (auto more = random() % 3; more > 0; --more)
      (text += '/') += static_cast<char>('a' + random() % 3);
    return text;
  };
  std::string script = "exec 2>/dev/null\n";
  for (int step = 0; step < count; ++step) {
    const std::string& form = steps[random() % steps.size()];
    const std::string first = path();
    const std::string text = absl::StrReplaceAll(
        form, {{"$A", first}, {"$B", path()}, {"$N", absl::StrCat(step)}, {"$PWD", "\"$PWD\""}});
    absl::StrAppend(&script, text, "; echo \"step ", step, ": $?\"\n");
  }
  return script;
}

TEST_F(SourceViewTest, RandomStepsSeeWhatTheyWouldInTheFilesThemselves) {
  WriteProject("NONE", R"(
    add_custom_target(steps ALL COMMAND sh ../steps > ../build.sensorium/log
                      WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}/data")
    add_test(NAME look COMMAND sh ../look WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}/data"))");
  Write("look",
        "{ find . -printf '%p %y %l\\n'; find . -type f -perm -u+x; grep -r . .; } | sort "
        ">\"$GATES/seen\"");
  Configure();
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Write("steps", RandomSteps(random, 120));
    fs::remove_all(source_ / "data");
    for (const char* file : {"a/a/a", "a/a/b", "a/b", "b/a", "b/b/c", "c"})
      Write(fs::path("data") / file, absl::StrCat(file, " 1\n"));
    Driver({"clean"});
    const std::string before = Everything(source_);
    TestOutput();
    EXPECT_EQ(Everything(source_), before);
    const std::optional<std::string> seen = ReadFile(root_ / "seen");
    EXPECT_EQ(ReadFile(shadow_ / "log"), Shell("cd ../data && sh ../steps; sh ../look").out);
    EXPECT_EQ(seen, ReadFile(root_ / "seen"));
  }
}

TEST_F(SourceViewTest, WritesAroundTheSourcesAndByStaticProgramsAreKeptToo) {
  Write("../checkout/include/config.h", "#define LEVEL 1\n");
  source_ = root_ / "checkout/tests";
  build_ = root_ / "checkout/out";
  shadow_ = root_ / "checkout/out.sensorium";
  fs::create_directories(build_);
  WriteProject("C", kApp + std::string(R"(
    if(CMAKE_C_COMPILER_ID STREQUAL Clang)
      file(CONFIGURE OUTPUT "${CMAKE_SOURCE_DIR}/../include/config.h" CONTENT "#define LEVEL 2\n")
    endif()
    add_executable(maker maker.c)
    target_link_options(maker PRIVATE -static)
    add_custom_target(made COMMAND maker WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
    add_dependencies(app made))"));
  Write(".made.h", "#define MADE 10\n");
  Write("maker.c", R"(#include <stdio.h>
    int main(void) { return fputs("#define MADE 20\n", fopen(".made.h", "w")) < 0; })");
  WriteMain("#include \"../include/config.h\"\n#include \".made.h\"", "LEVEL + MADE");
  Configure();
  const std::string before = Everything(source_) + Everything(source_ / "../include");
  EXPECT_THAT(TestOutput(), HasSubstr("is 22"));
  EXPECT_EQ(Everything(source_) + Everything(source_ / "../include"), before);
}

TEST_F(SourceViewTest, ProgramsAndLibrariesBuiltIntoTheSourcesStayTheUsers) {
  WriteProject("C", R"(
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/bin")
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/lib")
    add_library(level SHARED level.c)
    set_target_properties(level PROPERTIES VERSION 1.2 SOVERSION 1)
    add_executable(app main.c)
    target_link_libraries(app level)
    add_test(NAME by_script COMMAND sh -c "cd bin && ./app | tee said"
             WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"))");
  WriteMain("int level(void);", "level()");
  const auto write_level = [this](int level) {
    Write("level.c", absl::StrCat("int level(void) {\n#ifdef __clang__\nreturn ", level,
                                  ";\n#endif\nreturn 0; }\n"));
  };
  write_level(1);
  Configure();
  for (int level = 1; level <= 2; ++level) {
    write_level(level);
    ASSERT_EQ(Run({"cmake", "--build", "."}).status, 0);
    const std::string before = Everything(source_ / "lib");
    EXPECT_THAT(TestOutput(), HasSubstr(absl::StrCat("is ", level)));
    EXPECT_EQ(ReadFile(source_ / "bin/said"), absl::StrCat("is ", level, "\n"));
    EXPECT_THAT(Shell("sensorium tree last").out, HasSubstr(absl::StrCat("level() -> ", level)));
    EXPECT_EQ(Run({source_ / "bin/app"}).out, "is 0\n");
    EXPECT_EQ(Everything(source_ / "lib"), before);
  }
  EXPECT_EQ(RunApp(), "is 2\n");
  EXPECT_THAT(Shell("sensorium info last").out,
              HasSubstr("exe: " + (source_ / "bin/app").string()));
}

TEST_F(SourceViewTest, TheUsersEditReplacesWhatTheBuildMadeOfAFile) {
  WriteProject("C", kApp + std::string(R"(
    add_custom_target(format COMMAND sed -i s/ZERO/0/ "${CMAKE_SOURCE_DIR}/main.c")
    add_dependencies(app format))"));
  WriteMain("", "ZERO + 1");
  Configure();
  EXPECT_EQ(RunApp(), "is 1\n");
  WriteMain("", "ZERO + 2");
  EXPECT_EQ(RunApp(), "is 2\n");
  EXPECT_THAT(ReadFile(source_ / "main.c").value_or(""), HasSubstr("ZERO + 2"));
}

TEST_F(SourceViewTest, WhatTheUsersBuildGeneratedByAnOlderRuleIsMadeAgain) {
  const auto write_project = [this](int level) {
    WriteProject("C", absl::StrCat(kApp, R"(
      add_custom_command(OUTPUT "${CMAKE_SOURCE_DIR}/level.h" DEPENDS make.sh VERBATIM
        COMMAND sh make.sh )",
                                   level, R"( WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
      add_custom_target(level DEPENDS "${CMAKE_SOURCE_DIR}/level.h")
      add_dependencies(app level)
      add_custom_command(OUTPUT "${CMAKE_SOURCE_DIR}/kept.h" COMMAND false DEPENDS make.sh)
      add_custom_target(on_request DEPENDS "${CMAKE_SOURCE_DIR}/kept.h"))"));
  };
  Write("make.sh", "echo \"#define LEVEL $1\" >level.h");
  Write("kept.h", "#define KEPT 10\n");
  WriteMain("#include \"level.h\"\n#include \"kept.h\"", "KEPT + LEVEL");
  write_project(1);
  Configure();
  ASSERT_EQ(Run({"cmake", "--build", "."}).status, 0);
  write_project(2);
  const std::string before = Everything(source_);
  EXPECT_EQ(RunApp(), "is 12\n");
  EXPECT_EQ(Everything(source_), before);
}

TEST_F(SourceViewTest, TestsHaveNoViewIfTheBuildChangedNothing) {
  WriteProject("NONE", R"(
    configure_file(in.txt "${CMAKE_SOURCE_DIR}/out.txt")
    file(WRITE "${CMAKE_SOURCE_DIR}/same.txt" same)
    add_test(variables env))");
  Write("in.txt", "text\n");
  Configure();
  EXPECT_THAT(TestOutput(), AllOf(HasSubstr("1: SENSORIUM_SPOOL="), Not(HasSubstr("LD_PRELOAD")),
                                  Not(HasSubstr("1: SENSORIUM_CTEST"))));
}

TEST_F(SourceViewTest, ASourceSavedWhileItIsCompiledIsCompiledAgain) {
  WriteProject("C", kApp);
  WriteMain("#include \"slow.h\"", "1");
  // Clang has read main.c by the time that it waits for this header.
  ASSERT_EQ(Shell("mkfifo ../slow.h").status, 0);
  Configure();
  const Outcome first = Shell(R"(
    cmake-sensorium run app &
    exec 3>../slow.h
    sed -i 's/, 1)/, 2)/; /slow.h/d' ../main.c
    touch ../main.c
    sleep 0.1
    exec 3>&-
    wait $!)");
  EXPECT_EQ(first.out, "is 1\n") << first.err;
  fs::remove(source_ / "slow.h");
  Write("slow.h", "");
  fs::last_write_time(source_ / "slow.h", fs::last_write_time(source_ / "CMakeLists.txt"));
  EXPECT_EQ(RunApp(), "is 2\n");
}

TEST_F(SourceViewTest, AKilledDriversBuildWritesNothingAndIsEndedByTheNext) {
  WriteProject(
      "NONE",
      R"(add_custom_target(slow ALL COMMAND sh gate WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"))");
  Write("gate", absl::StrCat("trap '' TERM; ", kGate, "; echo late >made"));
  Configure();
  const std::string before = Everything(source_);
  const Outcome outcome = Shell(absl::StrCat(R"(
    touch "$GATES/hold"
    cmake-sensorium build & )",
                                             kUntilAtGate, R"(
    kill -KILL $!
    first=$(cat "$GATES/at")
    rm "$GATES/at"
    cmake-sensorium build & )",
                                             kUntilAtGate, R"(
    grep -q . /proc/$first/cmdline && echo both run
    rm "$GATES/hold"
    wait $!)"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(Everything(source_), before);
}

TEST_F(SourceViewTest, ARunningTestHoldsUpOnlyLinking) {
  WriteProject("C", R"(
    add_executable(app main.c)
    add_test(NAME slow COMMAND sh -c ". '${CMAKE_SOURCE_DIR}/gate'; ./app"))");
  Write("gate", kGate);
  WriteMain("", "1");
  Configure();
  const Outcome outcome = Shell(absl::StrCat(R"(
    touch "$GATES/hold"
    cmake-sensorium test -V | grep '1: is' & )",
                                             kUntilAtGate, R"(
    cmake-sensorium run app
    sed -i 's/, 1)/, 2)/' ../main.c
    cmake-sensorium run app >second &
    sleep 2
    rm "$GATES/hold"
    wait
    cat second)"));
  EXPECT_EQ(outcome.out, "is 1\n1: is 1\nis 2\n") << outcome.err;
}

}  // namespace
}  // namespace sensorium::driver
