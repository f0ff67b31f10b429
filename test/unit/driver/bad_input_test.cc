#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

class BadInputTest : public WorkspaceTest {
 protected:
  // Returns the driver's message.
  std::string Refusal(const Arguments& arguments) const {
    const Outcome outcome = Driver(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }
};

TEST_F(BadInputTest, EveryProblemIsReportedBeforeAnythingIsMade) {
  Write("file", "");
  environment_["SENSORIUM_CLANG"] = "gcc";
  environment_["SENSORIUM_DIR"] = source_ / "file/store";
  EXPECT_THAT(Refusal({"test"}), AllOf(HasSubstr("no build tree"), HasSubstr("cmake -B"),
                                       HasSubstr("no matching Clang"), HasSubstr("apt install"),
                                       HasSubstr("file/store")));
  EXPECT_FALSE(Exists(shadow_));
}

TEST_F(BadInputTest, AnotherVersionOfClangIsNamed) {
  ASSERT_TRUE(UpdateFile(root_ / "clang", "#!/bin/sh\necho clang version 14.0.6\n", 0755).ok());
  environment_["SENSORIUM_CLANG"] = root_ / "clang";
  EXPECT_THAT(Refusal({"build"}), HasSubstr("is version 14.0.6"));
}

TEST_F(BadInputTest, ABadSizeIsRefused) {
  EXPECT_THAT(Refusal({"test", "--max-bytes", "1M"}), HasSubstr("at least 4M"));
}

TEST_F(BadInputTest, AMissingPartOfTheInstallationIsNamed) {
  fs::remove(UseCopyOfDriver() / "libsensorium-pass.so");
  EXPECT_THAT(Refusal({"build"}), HasSubstr("libsensorium-pass.so is missing"));
}

TEST_F(BadInputTest, ADirectoryWithOtherFilesIsNeverTakenForAShadowTree) {
  WriteProject("NONE", "");
  Write("notes/keep.txt", "mine");
  Configure();
  EXPECT_THAT(Refusal({"clean", "--shadow", "../notes"}), HasSubstr("not a shadow tree"));
  EXPECT_THAT(Refusal({"build", "--shadow", "."}), HasSubstr("not a shadow tree"));
  EXPECT_TRUE(Exists(source_ / "notes/keep.txt"));
}

TEST_F(BadInputTest, AFailedConfigureShowsItsErrorAndIsTriedAgain) {
  WriteProject("NONE", "if(BROKEN)\nmessage(FATAL_ERROR \"no good\")\nendif()");
  Configure();
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(Refusal({"build", "-DBROKEN=1"}),
                AllOf(HasSubstr("no good"), HasSubstr("configure.log")));
  }
  EXPECT_EQ(Driver({"build"}).status, 0);
}

TEST_F(BadInputTest, UnknownTargetsAreFoundBeforeTheBuildWhoseErrorIsShown) {
  WriteProject("C", "add_executable(parser main.c)\nadd_library(lexer main.c)");
  Write("main.c", "int main(void) { return missing; }\n");
  Configure();
  EXPECT_THAT(Refusal({"run", "parsre"}), HasSubstr("closest are: parser\n"));
  EXPECT_THAT(Refusal({"run", "lexer"}), HasSubstr("no executable target"));
  EXPECT_THAT(Refusal({"test", "--target", "lexre"}), HasSubstr("closest are: lexer, parser"));
  EXPECT_THAT(Refusal({"test"}),
              AllOf(HasSubstr("undeclared identifier 'missing'"), HasSubstr("build.log")));
}

TEST_F(BadInputTest, ACMakeThatIsTooOldIsRefusedBeforeItRuns) {
  WriteProject("NONE", "");
  Configure();
  ASSERT_TRUE(UpdateFile(root_ / "cmake", "#!/bin/sh\necho cmake version 3.22.1\n", 0755).ok());
  Shell("sed -i \"s|^CMAKE_COMMAND:.*|CMAKE_COMMAND:INTERNAL=$HOME/cmake|\" CMakeCache.txt");
  EXPECT_THAT(Refusal({"build"}), AllOf(HasSubstr("3.22, which is too old"), HasSubstr("3.24")));
}

TEST_F(BadInputTest, WhatOnlyTheUsersTreeFindsIsNeverSilentlyLeftOut) {
  WriteProject("C", R"(
    include(CheckIncludeFile)
    check_include_file(quadmath.h HAVE_QUADMATH)
    set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}")
    find_package(Turbo))");
  Write("FindTurbo.cmake", R"(
    include(FindPackageHandleStandardArgs)
    find_package_handle_standard_args(Turbo REQUIRED_VARS CMAKE_COMPILER_IS_GNUCC))");
  Configure();
  EXPECT_THAT(Refusal({"build"}),
              AllOf(HasSubstr("found Turbo, quadmath.h and"),
                    HasSubstr("-D CMAKE_DISABLE_FIND_PACKAGE_Turbo=ON -D HAVE_QUADMATH=0")));
  EXPECT_EQ(Driver({"build", "-D", "CMAKE_DISABLE_FIND_PACKAGE_Turbo=ON", "-D", "HAVE_QUADMATH=0"})
                .status,
            0);
}

TEST_F(BadInputTest, ConvertNeedsADirectory) {
  EXPECT_THAT(Refusal({"convert", "nowhere"}), HasSubstr("not a directory"));
  EXPECT_EQ(Driver({"convert"}).status, 0);
}

}  // namespace
}  // namespace sensorium::driver
