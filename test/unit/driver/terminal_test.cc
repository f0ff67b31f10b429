// What both programs do for a person at a terminal: help, completion and colour.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "test/unit/driver/shop_project.h"

namespace sensorium::driver {
namespace {

class TerminalTest : public ShopTest {
 protected:
  Arguments Offered(const std::string& program, const std::string& words) const {
    return absl::StrSplit(Shell(program + " --complete " + words).out, '\n', absl::SkipEmpty());
  }

  std::string OnTerminal(const std::string& command) const {
    return Shell("TERM=xterm script -qec \"" + command + "\" /dev/null").out;
  }
};

TEST_F(TerminalTest, EveryHelpHasAnExampleOfItsCommand) {
  for (const std::string program : {"sensorium", "cmake-sensorium"}) {
    EXPECT_THAT(Shell(program + " --version").out, HasSubstr(program + " " SENSORIUM_VERSION));
    Arguments commands = Offered(program, "''");
    EXPECT_THAT(commands, Contains("completion"));
    commands.emplace_back("");
    for (const std::string& command : commands) {
      const std::string typed = absl::StrCat(program, " ", command);
      EXPECT_THAT(Shell(typed + " --help").out, testing::ContainsRegex("Examples:.*" + typed));
    }
  }
}

TEST_F(TerminalTest, CommandsOptionsChoicesAndRunsAreOffered) {
  fs::create_directories(store_ / "traces");
  for (const char* name : {"20300101-a.db", "20300102-b.db", "$(date).db"}) {
    ASSERT_EQ(UpdateFile(store_ / "traces" / name, ""), absl::OkStatus());
  }
  EXPECT_THAT(Offered("sensorium", "do"), ElementsAre("doctor"));
  EXPECT_THAT(Offered("sensorium", "tree --depth 3 ''"),
              ElementsAre("last", "20300102-b", "20300101-a"));
  EXPECT_THAT(Offered("sensorium", "diff last 20300101"), ElementsAre("20300101-a"));
  EXPECT_THAT(Offered("sensorium", "grep last ''"), IsEmpty());
  EXPECT_THAT(Offered("sensorium", "grep last x --kind RA"), ElementsAre("RAISE"));
  EXPECT_THAT(Offered("sensorium", "tree --json --de"), ElementsAre("--depth"));
  EXPECT_THAT(Offered("cmake-sensorium", "test --retain = ''"),
              ElementsAre("auto", "cases", "all"));
  EXPECT_THAT(Offered("cmake-sensorium", "test --tier=o"), ElementsAre("--tier=off"));
  EXPECT_THAT(Offered("cmake-sensorium", "run -B ''"), IsEmpty());
  EXPECT_THAT(Offered("cmake-sensorium", "exec -- make --ti"), IsEmpty());
}

TEST_F(TerminalTest, EachShellCompletesALine) {
  Write("build/try.bash", R"(source <(sensorium completion bash)
    COMP_WORDS=(cmake-sensorium test --reta) COMP_CWORD=2
    _sensorium cmake-sensorium
    echo "${COMPREPLY[@]}")");
  EXPECT_EQ(Shell("bash try.bash").out, "--retain\n");
  EXPECT_EQ(
      Shell(R"(fish -c 'sensorium completion fish | source; complete -C "sensorium doc"')").out,
      "doctor\n");
  // Zsh completes only in its line editor.
  Write("build/try.zsh", R"zsh(zmodload zsh/zpty
    zpty shell zsh -fi
    zpty -w shell 'autoload compinit; compinit -Du; source <(sensorium completion zsh)'
    zpty -w shell $'cmake-sensorium --vers\t; exit'
    zpty -r shell)zsh");
  EXPECT_THAT(Shell("TERM=xterm zsh -f try.zsh").out, HasSubstr("(for Clang "));
}

TEST_F(TerminalTest, ColourIsForATerminalAndChangesNoText) {
  WriteShop();
  Configure();
  environment_["NO_COLOR"] = "";
  const RE2 colour(R"(\x1b\[\d+m)");
  EXPECT_THAT(OnTerminal("cmake-sensorium test"), HasSubstr("\x1b[31mfailed:"));
  EXPECT_FALSE(RE2::PartialMatch(Driver({"test"}).err + Ask("doctor"), colour));
  EXPECT_FALSE(RE2::PartialMatch(OnTerminal("sensorium doctor --json"), colour));
  std::string painted = OnTerminal("sensorium doctor");
  EXPECT_THAT(painted, HasSubstr("\x1b[31mFAILED"));

  environment_["NO_COLOR"] = "1";
  RE2::GlobalReplace(&painted, colour, "");
  EXPECT_EQ(OnTerminal("sensorium doctor"), painted);
  EXPECT_FALSE(RE2::PartialMatch(OnTerminal("cmake-sensorium test; sensorium tree x"), colour));
}

TEST_F(TerminalTest, AProgramsOwnWordsAreNotColouredAsVerdicts) {
  Write("main.cc", "int say(const char* text) { return !text; }\nint main() { say(\"FAILED\"); }");
  WriteShop();
  Configure();
  RunApp();
  environment_["NO_COLOR"] = std::nullopt;
  EXPECT_THAT(OnTerminal("sensorium tree last"), HasSubstr("\x1b[0m say(text=\"FAILED\")"));
}

}  // namespace
}  // namespace sensorium::driver
