// Each tree is configured for GCC, as users have it, and is asked what it recorded.
#include "test/unit/driver/shop_project.h"

namespace sensorium::driver {
namespace {

class CMakeFeatureTest : public ShopTest {
 protected:
  void WriteGoogleTestMain() const {
    Write("main.cc", R"(#include <gtest/gtest.h>
      #include "shop.h"
      TEST(Shop, AddsTax) { EXPECT_EQ(shop::total(1), 33); }
    )");
  }

  static constexpr char kLinkGoogleTest[] = R"(
    find_package(GTest REQUIRED CONFIG)
    target_link_libraries(app PRIVATE GTest::gtest_main)
  )";
};

TEST_F(CMakeFeatureTest, APresetGivesItsTreeAndItsEnvironment) {
  WriteShop(R"(
    if(NOT "$ENV{REGION}" STREQUAL "north" OR NOT OPEN)
      message(FATAL_ERROR "not the preset's settings")
    endif()
    add_custom_target(check_region ALL COMMAND printenv REGION))");
  Write("CMakePresets.json", R"({"version": 3, "configurePresets": [
    {"name": "base", "hidden": true, "generator": "Ninja", "environment": {"REGION": "north"},
     "binaryDir": "${sourceDir}/out/${presetName}"},
    {"name": "dev", "inherits": "base", "cacheVariables": {"OPEN": "ON"}}]})");
  build_ = source_;
  ASSERT_EQ(Run({"cmake", "--preset", "dev"}).status, 0);
  ExpectRecorded({"--preset", "dev"});
  EXPECT_TRUE(IsFile(source_ / "out/dev.sensorium/app"));
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, EachConfigurationOfAMultiConfigTreeIsRecorded) {
  WriteShop();
  Configure({"-GNinja Multi-Config"});
  ExpectRecorded();
  EXPECT_THAT(Ask("info last"), HasSubstr("Debug"));
  ExpectRecorded({"--config", "Release"});
  ExpectRefocused();
  EXPECT_THAT(Ask("info last"), HasSubstr("Release"));
  ExpectRecorded();
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, AToolchainFileKeepsItsFlagsAndPackages) {
  Write("build/generators/TillConfig.cmake", "set(Till_FOUND ON)");
  Write("build/generators/toolchain.cmake", R"(
    set(CMAKE_SYSTEM_NAME Linux)
    set(CMAKE_CXX_COMPILER g++)
    set(CMAKE_AR gcc-ar)
    set(CMAKE_CXX_FLAGS_INIT "-m64 -DFROM_TOOLCHAIN -fno-tree-pre")
    list(PREPEND CMAKE_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}"))");
  Write("checked.cc", "#ifndef FROM_TOOLCHAIN\n#error\n#endif\n");
  WriteShop("find_package(Till REQUIRED)", "target_sources(app PRIVATE checked.cc)");
  Configure({"--toolchain", "generators/toolchain.cmake"});
  ExpectRecorded();
}

TEST_F(CMakeFeatureTest, TheProjectsOwnIncludesAreReadBesideTheHooks) {
  for (const char* name : {"top", "before"})
    Write(std::string(name) + ".cmake", std::string("set(READ_") + name + " ON)");
  WriteShop(R"(
    if(NOT READ_top OR NOT READ_before)
      message(FATAL_ERROR "an include is lost")
    endif())");
  Write("CMakeLists.txt", "set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES top.cmake)\n" +
                              ReadFile(source_ / "CMakeLists.txt").value_or(""));
  Configure({"-DCMAKE_PROJECT_INCLUDE_BEFORE=before.cmake"});
  ExpectRecorded();
}

TEST_F(CMakeFeatureTest, OpenMpIsKeptOrItsLossIsAnError) {
  Write("main.cc", R"(#include <cstdio>
    int main() {
      int workers = 0;
    #pragma omp parallel num_threads(3) reduction(+ : workers)
      ++workers;
      std::printf("%d", workers);
    })");
  WriteShop("find_package(OpenMP QUIET)", R"(
    if(OpenMP_CXX_FOUND)
      target_link_libraries(app PRIVATE OpenMP::OpenMP_CXX)
    endif())");
  Configure();
  const Outcome outcome = Driver({"run", "app"});
  EXPECT_THAT(outcome.out + outcome.err,
              outcome.status == 0 ? testing::Matcher<std::string>(testing::StartsWith("3"))
                                  : HasSubstr("apt install libomp-"));
}

TEST_F(CMakeFeatureTest, ModulesAreScannedBuiltAndTraced) {
  if (Shell("cmake --help-variable CMAKE_CXX_SCAN_FOR_MODULES").status != 0)
    GTEST_SKIP() << "from CMake 3.28 on";
  Write("till.cppm", "export module till;\nexport inline int tip(int n) { return n / 5; }\n");
  Write("main.cc",
        "#include \"shop.h\"\nimport till;\nint main() { return shop::total(tip(5)); }\n");
  WriteShop("cmake_policy(SET CMP0155 NEW)\nset(CMAKE_CXX_STANDARD 20)", R"(
    target_sources(app PRIVATE FILE_SET CXX_MODULES FILES till.cppm))");
  std::string compiler = Driver({"flags", "--compiler"}).out;
  environment_["CXX"] = compiler.replace(compiler.size() - 1, 1, "++");
  Configure({"-GNinja"});
  ExpectRecorded({"-D", "CMAKE_CXX_FLAGS=-fipa-pta"});
  EXPECT_THAT(Ask("tree last"), HasSubstr("tip(n=5) -> 1"));
}

TEST_F(CMakeFeatureTest, FetchedSourcesAreNeitherDownloadedAgainNorTraced) {
  Write("../upstream/CMakeLists.txt", "add_library(${NAME} lib.cc)");
  Write("../upstream/lib.cc", "int fetched() { return 0; }\n");
  ASSERT_EQ(Shell("cd ../../upstream && git init -q -b main && git add . && "
                  "git -c user.name=test -c user.email=test@example.invalid commit -qm first")
                .status,
            0);
  Write("main.cc", R"(#include "shop.h"
    int fetched();
    int main() { return shop::total(1) + fetched(); })");
  WriteShop(R"(
    include(FetchContent)
    set(from GIT_REPOSITORY "${CMAKE_SOURCE_DIR}/../upstream" GIT_TAG main)
    FetchContent_Declare(Usual-Place ${from})
    FetchContent_Declare(in_build ${from} SOURCE_DIR "${CMAKE_BINARY_DIR}/libs/in_build")
    FetchContent_Declare(in_source ${from} SOURCE_DIR "${CMAKE_SOURCE_DIR}/libs/in_source")
    foreach(NAME Usual-Place in_build in_source)
      FetchContent_MakeAvailable(${NAME})
    endforeach())",
            R"(
    target_link_libraries(app PRIVATE in_source)
    add_library(by_path "${CMAKE_BINARY_DIR}/_deps/usual-place-src/lib.cc"))");
  Configure();
  fs::remove_all(root_ / "upstream");
  const auto before = Snapshot(source_);
  ExpectRecorded();
  EXPECT_THAT(Ask("tree last"), Not(HasSubstr("fetched")));
  EXPECT_EQ(Driver({"clean"}).status, 0);
  EXPECT_EQ(Snapshot(source_), before);
}

TEST_F(CMakeFeatureTest, CcacheServesNoPlainObjectHoweverItIsSetUp) {
  WriteShop("set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)");
  environment_["PATH"] = "/usr/lib/ccache:" + GetEnvironment("PATH");
  environment_["CXX"] = "ccache g++";
  environment_["CCACHE_COMPILERCHECK"] = "none";
  Configure();
  ASSERT_EQ(Run({"cmake", "--build", "."}).status, 0);
  ExpectRecorded();
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, APrecompiledHeaderKeepsItsFunctionsAndTheTestCases) {
  WriteGoogleTestMain();
  WriteShop("", std::string(kLinkGoogleTest) + R"(
    target_precompile_headers(shop PUBLIC shop.h)
    target_precompile_headers(app PRIVATE <gtest/gtest.h>))");
  environment_["CCACHE_SLOPPINESS"] = "pch_defines,time_macros";
  Configure({"-GNinja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"});
  ExpectRecorded();
  EXPECT_THAT(Ask("doctor"), HasSubstr("FAILED Shop.AddsTax: assertion at main.cc:3"));
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, AUnityBuildNamesTheRealFiles) {
  WriteGoogleTestMain();
  WriteShop("", kLinkGoogleTest);
  Configure({"-DCMAKE_UNITY_BUILD=ON"});
  ExpectRecorded();
  EXPECT_THAT(Ask("doctor"), HasSubstr("FAILED Shop.AddsTax: assertion at main.cc:3"));
  EXPECT_THAT(Ask("frame last --fn price"), HasSubstr("price.cc:2"));
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, LinkTimeOptimisationAsCMakeDoesIt) {
  WriteShop(R"(
    include(CheckIPOSupported)
    check_ipo_supported()
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON))");
  Configure({"-DCMAKE_BUILD_TYPE=Release"});
  ExpectRecorded();
  ExpectRefocused();
}

TEST_F(CMakeFeatureTest, LinkTimeOptimisationWithGccsOwnFlagsAndArchiver) {
  WriteShop(R"(
    set(CMAKE_AR gcc-ar)
    set(CMAKE_RANLIB gcc-ranlib))");
  Configure({"-DCMAKE_CXX_FLAGS=-O2 -flto=4 -ffat-lto-objects -fuse-linker-plugin",
             "-DCMAKE_EXE_LINKER_FLAGS=-flto=auto -flto-partition=one"});
  ExpectRecorded();
}

TEST_F(CMakeFeatureTest, AddressSanitizerInASharedLibraryReportsAtItsLine) {
  Write("total.cc", R"(#include "shop.h"
    int shop::total(int n) {
      int* cents = new int(price(n));
      delete cents;
      return tax(*cents);
    })");
  WriteShop("", "target_link_libraries(app PRIVATE asan ubsan)");
  Configure({"-DBUILD_SHARED_LIBS=ON", "-DCMAKE_CXX_FLAGS=-fsanitize=address,undefined",
             "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined -Wl,-z,defs"});
  const Outcome outcome = Driver({"test"});
  ASSERT_EQ(outcome.status, 8) << outcome.err;
  EXPECT_THAT(Ask("doctor"), AllOf(HasSubstr("heap-use-after-free"), HasSubstr("total.cc:5")));
}

TEST_F(CMakeFeatureTest, ThreadSanitizerFindsNoRaceInTheRecorder) {
  Write("main.cc", R"(#include <pthread.h>
    #include "shop.h"
    void* work(void*) { shop::total(2); return nullptr; }
    int main() {
      pthread_t worker;
      pthread_create(&worker, nullptr, work, nullptr);
      const int total = shop::total(1);
      pthread_join(worker, nullptr);
      return total;
    })");
  WriteShop();
  Configure({"-DCMAKE_CXX_FLAGS=-fsanitize=thread -static-libtsan"});
  ExpectRecorded();
  EXPECT_THAT(Ask("runs"), HasSubstr("exit:3"));
}

}  // namespace
}  // namespace sensorium::driver
