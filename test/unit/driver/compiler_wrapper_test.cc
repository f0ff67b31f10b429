#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"

#include "absl/strings/str_join.h"
#include "query/base/shell_words.h"
#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/flag_checker.h"

namespace sensorium::driver {
namespace {

using ::testing::EndsWith;

class CompilerWrapperTest : public WorkspaceTest {
 protected:
  static std::set<std::string> RejectGccOnly(std::set<std::string> flags) {
    std::erase_if(flags, [](const std::string& flag) { return !flag.ends_with("gcc-only"); });
    return flags;
  }

  CompilerCommand Parse(const std::string& line) const {
    return ParseCompilerCommand(SplitWords(line), settings_.driver, source_);
  }
  std::string ForBuild(const std::string& line) const {
    return absl::StrJoin(BuildArguments(settings_, Parse(line), RejectGccOnly), " ");
  }
  std::string ForCheck(const std::string& line, const std::string& project) const {
    return absl::StrJoin(
        CheckArguments(settings_, Parse(line), AmbientFlags(project), RejectGccOnly), " ");
  }

  WrapperSettings settings_{"clang",   Language::kC, {"/lib"},  "/shadow",
                            "/memory", "-std=gnu11", {"PROBES"}};
};

TEST_F(CompilerWrapperTest, ProbesAndTheDefaultStandardPrecedeTheProjectsFlags) {
  EXPECT_EQ(ForBuild("-g -std=c99 -fgcc-only -Werror=shadow -pedantic-errors -g0 -c a.c"),
            "clang -std=gnu11 PROBES -g -std=c99 -c a.c -Wno-everything -w");
}

TEST_F(CompilerWrapperTest, TheValueOfAnOptionIsNotAFlag) {
  EXPECT_THAT(ForBuild("-Xclang -fgcc-only -o -s -c a.c"), HasSubstr("-Xclang -fgcc-only -o -s"));
}

TEST_F(CompilerWrapperTest, OnlyCompilingCOrCxxGetsProbes) {
  for (const char* line : {"-c a.S", "-E a.c", "--version", "-o a.c b.o", "-x assembler -c a.c"}) {
    EXPECT_THAT(ForBuild(line), Not(HasSubstr("PROBES"))) << line;
  }
  EXPECT_THAT(ForBuild("-x c++ -c a.in"), AllOf(HasSubstr("PROBES"), Not(HasSubstr("gnu11"))));
}

TEST_F(CompilerWrapperTest, EachKindOfLinkGetsItsRuntime) {
  EXPECT_THAT(ForBuild("-shared a.o"),
              AllOf(HasSubstr("libsensorium_rt.so"), Not(HasSubstr("-lgcc_s"))));
  EXPECT_THAT(ForBuild("-stdlib=libc++ a.o"), HasSubstr("libsensorium_rt.so -lgcc_s"));
  EXPECT_THAT(ForBuild("-static a.o"),
              AllOf(HasSubstr("libsensorium_rt.a"), HasSubstr("@/lib/static.rsp")));
  for (const char* line : {"-r a.o", "-c a.c", "-print-file-name=libc.a"}) {
    EXPECT_THAT(ForBuild(line), Not(HasSubstr("libsensorium_rt"))) << line;
  }
}

TEST_F(CompilerWrapperTest, NothingIsStripped) {
  EXPECT_THAT(ForBuild("a.o -s -Wl,-s -Xlinker --strip-all -Wl,-O1,--fatal-warnings"),
              HasSubstr("clang a.o -Wl,-O1 -Wl,--push-state"));
}

TEST_F(CompilerWrapperTest, ResponseFilesAreRead) {
  Write("outer.rsp", "'-DA=b c' @inner.rsp");
  Write("inner.rsp", "-fgcc-only -fsanitize=address,gcc-only\n-c a.c");
  EXPECT_THAT(ForBuild("@outer.rsp"), HasSubstr("PROBES -DA=b c -fsanitize=address -c a.c"));
}

TEST_F(CompilerWrapperTest, ACheckLosesOnlyTheFlagsThatItIsNotAbout) {
  const std::string project = R"(set(CMAKE_C_FLAGS "-Werror -fgcc-only -DA=\"b\""))";
  EXPECT_EQ(ForCheck("-Werror -fgcc-only -c a.c", project), "clang -std=gnu11 -c a.c");
  EXPECT_EQ(ForCheck("-Werror -fgcc-only -Werror -fgcc-only -Wgcc-only -c a.c", project),
            "clang -std=gnu11 -Werror -fgcc-only -Wgcc-only -c a.c");
}

TEST_F(CompilerWrapperTest, ClangDecidesWhatItTakesAndIsAskedOnce) {
  const std::set<std::string> flags = {"-Wall",
                                       "-Wlogical-op",
                                       "-fipa-pta",
                                       "-fno-fat-lto-objects",
                                       "-fcoverage-mapping",
                                       "-fsanitize=bounds-strict",
                                       "-std=c++17",
                                       "-std=gnu11",
                                       "-w",
                                       "-O2",
                                       "-finline-limit=9"};
  const std::set<std::string> rejected =
      FlagChecker(FindClang({driver_.parent_path() / "../lib/sensorium"}).value().path, root_)
          .Rejected(Language::kC, flags);
  EXPECT_THAT(rejected, ElementsAre("-Wlogical-op", "-finline-limit=9", "-fipa-pta",
                                    "-fsanitize=bounds-strict", "-std=c++17"));
  EXPECT_EQ(FlagChecker("/no/clang", root_).Rejected(Language::kC, flags), rejected);
}

}  // namespace
}  // namespace sensorium::driver
