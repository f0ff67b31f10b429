#include "tools/cmake-sensorium/commands/options.h"

#include "query/base/shell_words.h"
#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/commands/option_checks.h"
#include "tools/cmake-sensorium/run/ctest.h"

namespace sensorium::driver {
namespace {

Options Parse(const std::string& line) {
  return std::get<Options>(ParseCommandLine(SplitWords(line)).value());
}

std::string Refusal(const std::string& line) {
  return std::string(ParseCommandLine(SplitWords(line)).status().message());
}

TEST(Options, WhatIsNotOursGoesToCtestInOrder) {
  const Options options =
      Parse("test -R parse --target a -j2 -DX=1 --timeout 9 --exclude 'b/*' -VV -- --tier off");
  EXPECT_THAT(options.passed_on,
              ElementsAre("-R", "parse", "-j2", "--timeout", "9", "-VV", "--tier", "off"));
  EXPECT_THAT(options.targets, ElementsAre("a"));
  EXPECT_THAT(options.shadow.exclude, ElementsAre("b/*"));
  EXPECT_EQ(CacheValue(options.shadow.definitions, "X"), "1");
  EXPECT_TRUE(options.record);
}

TEST(Options, ARepeatableOptionLeavesTheTargetAlone) {
  const Options options =
      Parse("run --include a --include '[bc]' --text-view ns::S:p,n app -- x --help");
  EXPECT_EQ(options.run_target, "app");
  EXPECT_THAT(options.shadow.include, ElementsAre("a", "[bc]"));
  EXPECT_THAT(options.shadow.text_views, ElementsAre("ns::S:p,n"));
  EXPECT_THAT(options.passed_on, ElementsAre("x", "--help"));
}

TEST(Options, CaseAndTaskAreOneOption) {
  EXPECT_EQ(Parse("test --case 'leap years'").case_name, "leap years");
  EXPECT_EQ(Parse("test --task A.B").case_name, "A.B");
}

TEST(Options, SizesArePowersOf1024FromFourMegabytesUp) {
  EXPECT_EQ(ParseMaxBytes("4M").value(), 4194304);
  EXPECT_EQ(ParseMaxBytes("4096k").value(), 4194304);
  EXPECT_EQ(ParseMaxBytes("5G").value(), uint64_t{5} << 30);
  for (const char* bad : {"4194303", "3M", "", "M", "-8M", "1.5G", "8T", "99999999999999G"}) {
    EXPECT_FALSE(ParseMaxBytes(bad).ok()) << bad;
  }
}

TEST(Options, BadValuesAreNamed) {
  EXPECT_THAT(Refusal("test --tier line"), HasSubstr("--tier"));
  EXPECT_THAT(Refusal("test --tier off --case A.B"), HasSubstr("A.B needs a recording"));
  EXPECT_THAT(Refusal("test --timeout-scale 0"), HasSubstr("--timeout-scale"));
  EXPECT_THAT(Refusal("build -D LEVEL"), HasSubstr("VAR=VALUE"));
  EXPECT_THAT(Refusal("build --text-view Slice"), HasSubstr("Slice does not describe a type"));
  EXPECT_THAT(Refusal("run"), HasSubstr("TARGET"));
  EXPECT_THAT(Refusal("tset"), HasSubstr("tset"));
  EXPECT_THAT(Refusal(""), HasSubstr("give a command"));
}

TEST(CtestArguments, FilesAreRelativeToTheCaller) {
  const CtestArguments parsed =
      ParseCtestArguments({"--output-junit", "r.xml", "-Q", "-C", "Release", "-R", "x"}).value();
  EXPECT_THAT(parsed.passed_on, ElementsAre("--output-junit", Normalized("r.xml"), "-R", "x"));
  EXPECT_TRUE(parsed.quiet);
  EXPECT_EQ(parsed.configuration, "Release");
  EXPECT_FALSE(ParseCtestArguments({"--test-dir", "build"}).ok());
}

TEST(Words, QuotedWordsSplitBackToThemselves) {
  const Arguments words = {"plain", "", "two words", "it's", R"(back\slash)", "\"$x\"\n"};
  EXPECT_EQ(SplitWords(QuoteWords(words)), words);
}

TEST(Words, ClosestNamesComeFirst) {
  EXPECT_THAT(ClosestNames("parsr", {"parsers", "docs", "parser"}, 2),
              ElementsAre("parser", "parsers"));
}

}  // namespace
}  // namespace sensorium::driver
