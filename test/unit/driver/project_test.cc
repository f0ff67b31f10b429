#include "tools/cmake-sensorium/shadow/project.h"

#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/shadow/shadow_cache.h"

namespace sensorium::driver {
namespace {

using ::testing::Key;

using ProjectTest = WorkspaceTest;

CMakeCache ShadowCacheOf(const fs::path& build, const std::string& text) {
  return ShadowCache({"/src", build, "/shadow", ParseCMakeCache(text), std::nullopt});
}

TEST(CMakeCache, ReadsWhatItWrites) {
  const CMakeCache cache = ParseCMakeCache("# comment\n//Help\n\"a:b\":STRING='x=y '\r\nB:BOOL=\n");
  ASSERT_THAT(cache, ElementsAre(Key("B"), Key("a:b")));
  EXPECT_EQ(cache.at("a:b").value, "x=y ");
  EXPECT_EQ(cache.at("a:b").help, "Help");
  EXPECT_EQ(DefinitionArgument("a:b", cache.at("a:b")), "-D\"a:b\":STRING='x=y '");
}

TEST(ShadowCache, KeepsOptionsAndDropsWhatWasLearntOfTheCompiler) {
  EXPECT_THAT(ShadowCacheOf("/src/build", R"(
                CMAKE_AR:FILEPATH=/usr/bin/ar
                CMAKE_CXX_COMPILER:FILEPATH=/usr/bin/g++
                CMAKE_CXX_COMPILER_LAUNCHER:STRING=ccache
                HAVE_FLAG:INTERNAL=1
                LEVEL:UNINITIALIZED=4
                OpenMP_CXX_LIB_NAMES:STRING=gomp)"),
              ElementsAre(Key("CMAKE_CXX_COMPILER_LAUNCHER"), Key("LEVEL")));
}

TEST(ShadowCache, MovesOutputsButNotDependencies) {
  const CMakeCache cache = ShadowCacheOf("/src/build", R"(
    OUT:PATH=/src/build/bin;/src/build;/src/build2;/other/src/build
    FLAGS:STRING=-I/src/build/gen -Wl,-rpath,/src/build
    CMAKE_TOOLCHAIN_FILE:FILEPATH=/src/build/conan_toolchain.cmake
    //The directory containing a CMake configuration file for fmt.
    fmt_DIR:PATH=/src/build/generators)");
  EXPECT_EQ(CacheValue(cache, "OUT"), "/shadow/bin;/shadow;/src/build2;/other/src/build");
  EXPECT_EQ(CacheValue(cache, "FLAGS"), "-I/shadow/gen -Wl,-rpath,/shadow");
  EXPECT_EQ(CacheValue(cache, "CMAKE_TOOLCHAIN_FILE"), "/src/build/conan_toolchain.cmake");
  EXPECT_EQ(CacheValue(cache, "fmt_DIR"), "/src/build/generators");
}

TEST(ShadowCache, InAnInSourceBuildPathsToSourcesStay) {
  const CMakeCache cache =
      ShadowCacheOf("/src", "DATA:PATH=/src/data\nEXECUTABLE_OUTPUT_PATH:PATH=/src/bin");
  EXPECT_EQ(CacheValue(cache, "DATA"), "/src/data");
  EXPECT_EQ(CacheValue(cache, "EXECUTABLE_OUTPUT_PATH"), "/shadow/bin");
}

TEST_F(ProjectTest, APresetsTreeIsFoundThroughIncludesInheritanceAndMacros) {
  Write("cmake/base.json", R"({"configurePresets": [{"name": "base", "hidden": true,
    "environment": {"OUT": "out-${presetName}"}, "binaryDir": "${sourceDir}/$env{OUT}"}]})");
  Write("CMakePresets.json", R"({"include": ["cmake/base.json"], "configurePresets": [
    {"name": "debug", "inherits": ["loop", "base"]}, {"name": "loop", "inherits": "loop"}]})");
  EXPECT_EQ(LoadPreset(source_, "debug").value().build_dir, source_ / "out-debug");
  EXPECT_THAT(LoadPreset(source_, "debgu").status().ToString(), HasSubstr("closest are: debug"));
  Write("CMakePresets.json", "{");
  EXPECT_THAT(LoadPreset(source_, "debug").status().ToString(),
              HasSubstr("cannot read the presets"));
}

TEST_F(ProjectTest, FileDirIsThatOfThePresetInUseUntilVersion12) {
  Write("CMakePresets.json", R"({"version": 4, "include": ["cmake/base.json"],
    "configurePresets": [{"name": "dev", "inherits": "base"}]})");
  for (const auto& [version, expected] : {std::pair("4", "out"), {"12", "cmake/out"}}) {
    Write("cmake/base.json", std::string(R"({"configurePresets": [{"name": "base", "hidden": true,
      "binaryDir": "${fileDir}/out"}], "version": )") +
                                 version + "}");
    EXPECT_EQ(LoadPreset(source_, "dev").value().build_dir, source_ / expected);
  }
}

TEST_F(ProjectTest, TheWorkTreeIsTheCheckoutButNeverTheHomeDirectory) {
  Write("tests/COPYING", "");
  Write("tests/unit/CMakeLists.txt", "");
  EXPECT_EQ(WorkTreeOf(source_ / "tests/unit"), source_ / "tests");
  Write(".git", "");
  EXPECT_EQ(WorkTreeOf(source_ / "tests/unit"), source_);
  const std::string home = GetEnvironment("HOME");
  setenv("HOME", source_.c_str(), 1);
  EXPECT_EQ(WorkTreeOf(build_), build_);
  setenv("HOME", home.c_str(), 1);
}

TEST_F(ProjectTest, TheDefaultStandardIsThatOfTheUsersCompiler) {
  Write("build/CMakeFiles/3.25.1/CMakeCXXCompiler.cmake",
        R"(set(CMAKE_CXX_STANDARD_COMPUTED_DEFAULT "14"))");
  const Project project{source_, build_, shadow_, ParseCMakeCache(R"(
    CMAKE_CACHE_MAJOR_VERSION:INTERNAL=3
    CMAKE_CACHE_MINOR_VERSION:INTERNAL=25
    CMAKE_CACHE_PATCH_VERSION:INTERNAL=1)"),
                        std::nullopt};
  EXPECT_EQ(DefaultStandardFlag(project, "CXX"), "-std=gnu++14");
  EXPECT_EQ(DefaultStandardFlag(project, "C"), "");
}

}  // namespace
}  // namespace sensorium::driver
