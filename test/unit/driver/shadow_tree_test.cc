#include <fstream>

#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

class ShadowTreeTest : public WorkspaceTest {
 protected:
  ShadowTreeTest() {
    Write("main.c", R"(
      #include <stdio.h>
      #ifndef LEVEL
      #define LEVEL 0
      #endif
      int main(void) { printf("%d", LEVEL); }
    )");
  }

  // Builds, and says which steps that took.
  std::string Rebuilt(const Arguments& options = {}) {
    RunApp(options);
    std::string steps;
    if (Changed("CMakeFiles/app.dir/main.c.o")) steps += "compiled ";
    if (Changed("app")) steps += "linked";
    return steps;
  }

 private:
  bool Changed(const std::string& file) {
    const fs::file_time_type now = fs::last_write_time(shadow_ / file);
    return std::exchange(seen_[file], now) != now;
  }

  std::map<std::string, fs::file_time_type> seen_;
};

constexpr char kApp[] = R"(
  add_executable(app main.c)
  add_test(NAME app COMMAND app)
  if(DEFINED LEVEL)
    target_compile_definitions(app PRIVATE LEVEL=${LEVEL})
  endif()
)";

TEST_F(ShadowTreeTest, FollowsTheUsersOptions) {
  WriteProject("C", kApp);
  Configure({"-DLEVEL=4"});
  EXPECT_EQ(RunApp(), "4");
  EXPECT_EQ(ReadFile(shadow_ / ".gitignore"), "*\n");
  EXPECT_EQ(RunApp({"-D", "LEVEL=5"}), "5");
  Configure({"-ULEVEL"});
  EXPECT_EQ(RunApp(), "0");
  WriteProject("C", "add_executable(added main.c)");
  EXPECT_EQ(Driver({"run", "added"}).out, "0");
}

TEST_F(ShadowTreeTest, RebuildsWhatAChangeOfProbesNeedsAndNoMore) {
  const fs::path library = UseCopyOfDriver();
  WriteProject("C", kApp);
  Configure({"-GNinja", "-DCMAKE_C_COMPILER_LAUNCHER=ccache"});
  const auto cache_hits = [this] {
    return Shell("ccache --print-stats | grep -E '^(direct|preprocessed)_cache_hit'").out;
  };
  EXPECT_EQ(Rebuilt(), "compiled linked");
  EXPECT_EQ(Rebuilt(), "");
  EXPECT_EQ(Rebuilt({"--tier", "off", "--retain", "all"}), "");
  std::ofstream(library / "libsensorium_rt.so", std::ios::app) << "newer";
  EXPECT_EQ(Rebuilt(), "linked");
  std::ofstream(library / "libsensorium-pass.so", std::ios::app) << "newer";
  EXPECT_EQ(Rebuilt(), "compiled linked");
  EXPECT_EQ(Rebuilt({"--exclude", "other/*"}), "compiled linked");
  EXPECT_THAT(cache_hits(),
              AllOf(HasSubstr("direct_cache_hit\t0"), HasSubstr("preprocessed_cache_hit\t0")));
  EXPECT_EQ(Rebuilt(), "compiled linked");
  EXPECT_THAT(cache_hits(), HasSubstr("hit\t1"));
}

TEST_F(ShadowTreeTest, BuildsWhatGccBuildsAndChecksStayHonest) {
  WriteProject("C CXX", R"(
    string(APPEND CMAKE_C_FLAGS " -fipa-pta")
    find_package(Threads REQUIRED)
    include(CheckCCompilerFlag)
    check_c_compiler_flag(-Wshadow HAS_SHADOW)
    check_c_compiler_flag(-fno-tree-pre HAS_GCC_FLAG)
    add_executable(app main.c narrow.cc)
    target_compile_definitions(app PRIVATE LEVEL=$<BOOL:${HAS_SHADOW}>+2*$<BOOL:${HAS_GCC_FLAG}>)
    target_compile_options(app PRIVATE -Werror=duplicated-cond)
    add_library(old old.c)
    target_compile_options(old PRIVATE -Wno-error)
    target_link_libraries(app PRIVATE old))");
  Write("old.c", "int old(void) { char *p = 1; return undeclared(p); }\n");
  Write("narrow.cc", "class A { int unused_ = 0; };\nchar narrow(int n) { return char{n}; }\n");
  Configure(
      {"-DCMAKE_C_FLAGS=-Wall -Werror -Wlogical-op",
       "-DCMAKE_CXX_FLAGS=-Wall -Werror -Wno-error=narrowing -fconcepts-diagnostics-depth=2"});
  ASSERT_EQ(Run({"cmake", "--build", "."}).status, 0);
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = Driver({"run", "app"});
    EXPECT_EQ(outcome.out, "1") << outcome.err;
    EXPECT_THAT(
        outcome.err,
        HasSubstr(
            ": -Werror=duplicated-cond -Wlogical-op -fconcepts-diagnostics-depth=2 -fipa-pta\n"));
  }
}

TEST_F(ShadowTreeTest, OverridesOnlyTheCompilerOfAToolchainOrAProject) {
  Write("build/toolchain.cmake",
        "set(CMAKE_C_COMPILER gcc CACHE FILEPATH \"\" FORCE)\nset(LEVEL __clang__+6)");
  WriteProject("C", std::string("set(CMAKE_C_COMPILER gcc)") + kApp);
  Configure({"--toolchain", build_ / "toolchain.cmake"});
  EXPECT_EQ(RunApp(), "7");
  fs::last_write_time(source_ / "CMakeLists.txt", fs::file_time_type::clock::now());
  EXPECT_EQ(RunApp(), "7");
}

TEST_F(ShadowTreeTest, LeavesAProjectThatWritesIntoItsSourcesAsItWas) {
  WriteProject("C", R"(
    set(EXECUTABLE_OUTPUT_PATH "${CMAKE_SOURCE_DIR}/bin")
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/build/lib")
    macro(configure_file)
      _configure_file(${ARGV})
    endmacro()
    configure_file(config.in "${CMAKE_SOURCE_DIR}/config.h" @ONLY)
    file(WRITE "${CMAKE_SOURCE_DIR}/version.h" "// 1.0\n")
    add_custom_command(OUTPUT "${CMAKE_SOURCE_DIR}/made.c"
      COMMAND sh -c "echo \"// $PWD\" >\"$0\"" "${CMAKE_SOURCE_DIR}/made.c" VERBATIM)
    add_library(made "${CMAKE_SOURCE_DIR}/made.c")
    add_executable(app main.c)
    target_compile_definitions(app PRIVATE LEVEL=$<C_COMPILER_ID:Clang>)
    add_custom_command(TARGET app POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:app> "${CMAKE_SOURCE_DIR}/copy")
    add_test(by_path "${EXECUTABLE_OUTPUT_PATH}/app")
    set_tests_properties(by_path PROPERTIES PASS_REGULAR_EXPRESSION "^1"))");
  Write("config.in", "// @CMAKE_C_COMPILER_ID@\n");
  Configure({"-GNinja"});
  ASSERT_EQ(Run({"cmake", "--build", "."}).status, 0);
  const auto before = Snapshot(source_);
  const Outcome outcome = Driver({"test"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_EQ(Snapshot(source_), before);
  EXPECT_EQ(Driver({"clean"}).status, 0);
  EXPECT_FALSE(Exists(shadow_));
  EXPECT_EQ(Snapshot(source_), before);
}

TEST_F(ShadowTreeTest, UsesTheSourcesThatTheUsersTreeFetched) {
  Write("upstream/CMakeLists.txt", "add_compile_options(-w)\nset(LEVEL 3 PARENT_SCOPE)");
  ASSERT_EQ(Shell("tar -C .. -cf ../upstream.tar upstream").status, 0);
  WriteProject("C", std::string(R"(
    include(FetchContent)
    FetchContent_Declare(Dep URL "${CMAKE_SOURCE_DIR}/upstream.tar")
    FetchContent_MakeAvailable(Dep))") +
                        kApp);
  Configure();
  fs::remove(source_ / "upstream.tar");
  const auto before = Snapshot(source_);
  EXPECT_EQ(RunApp(), "3");
  EXPECT_EQ(Snapshot(source_), before);
}

TEST_F(ShadowTreeTest, AnInSourceBuildIsShadowedInTheCacheDirectory) {
  WriteProject("C", kApp);
  build_ = source_;
  Configure({"-DLEVEL=2"});
  const auto before = Snapshot(source_);
  EXPECT_EQ(RunApp(), "2");
  EXPECT_EQ(Snapshot(source_), before);
  EXPECT_EQ(ListDirectory(root_ / "cache/sensorium").size(), 1);
}

TEST_F(ShadowTreeTest, ASourceDirectoryOrAPresetIsConfiguredAfresh) {
  WriteProject("C", kApp);
  Write("CMakePresets.json", R"({"version": 3, "configurePresets": [{"name": "nine",
    "binaryDir": "out", "cacheVariables": {"LEVEL": "9", "CMAKE_C_COMPILER": "gcc"}}]})");
  const auto before = Snapshot(source_);
  EXPECT_EQ(RunApp({"-B", ".."}), "0");
  EXPECT_EQ(RunApp({"-B", "..", "--preset", "nine"}), "9");
  EXPECT_EQ(Snapshot(source_), before);
}

TEST_F(ShadowTreeTest, AMultiConfigTreeBuildsTheChosenConfiguration) {
  WriteProject("C", std::string("set(LEVEL $<CONFIG:Release>)") + kApp);
  Configure({"-GNinja Multi-Config"});
  EXPECT_EQ(RunApp(), "0");
  EXPECT_EQ(RunApp({"--config", "Release"}), "1");
  EXPECT_THAT(Driver({"test", "-C", "Release", "-V"}).out, HasSubstr("\n1: 1\n"));
  EXPECT_THAT(Driver({"build", "--config", "Fast"}).err, HasSubstr("one of: Debug, Release"));
}

TEST_F(ShadowTreeTest, TwoDriversTakeTurns) {
  WriteProject("NONE", R"(add_test(alone sh -c "mkdir busy && sleep 1 && rmdir busy"))");
  Configure();
  const Outcome outcome = Shell("cmake-sensorium test & cmake-sensorium test && wait $!");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.err, HasSubstr("waiting for another"));
}

}  // namespace
}  // namespace sensorium::driver
