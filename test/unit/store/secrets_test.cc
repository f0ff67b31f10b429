// What can still be done with a run whose secrets were withheld.
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

class SecretsTest : public WorkspaceTest {
 protected:
  SecretsTest() {
    Write("main.c", R"(
      #include <signal.h>
      #include <stdio.h>
      #include <string.h>
      int accepted(void) { return 1; }
      int check(const char* pin) { return strlen(pin) == 23 && accepted(); }
      int main(int argc, char** argv) {
        const char* secret = argv[1];
        puts(secret);
        fflush(stdout);
        return check(argv[1]) && argc > 2 ? raise(SIGKILL) : 0;
      })");
    WriteProject("C", "add_executable(app main.c)");
    Configure();
  }

  bool StoreHoldsTheCanary() const { return Shell("grep -rq canary $SENSORIUM_DIR").status == 0; }
};

TEST_F(SecretsTest, RefocusFindsAWithheldArgumentOrAsksForIt) {
  RunApp({"--", "--password=canary-value"});
  const std::string refocus = "sensorium refocus " +
                              ListDirectory(store_ / "traces").at(0).stem().string() +
                              " --focus check";
  const Outcome refused = Shell(refocus);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("argument 4 of its command, '--password=<redacted>'"),
                                 HasSubstr("SENSORIUM_SECRET_ARGUMENT_4")));
  EXPECT_EQ(Shell("SENSORIUM_SECRET_ARGUMENT_4=--password=canary-other " + refocus).status, 2);
  const Outcome given = Shell("SENSORIUM_SECRET_ARGUMENT_4=--password=canary-value " + refocus);
  EXPECT_EQ(given.status, 0) << given.out << given.err;
  EXPECT_THAT(given.out, HasSubstr("MATCH"));
  EXPECT_EQ(Shell("ANY_NAME=canary-value " + refocus).status, 0);
  EXPECT_FALSE(StoreHoldsTheCanary());
}

TEST_F(SecretsTest, RefocusGrantsItsLicenceThoughOnlyTheFocusSeesTheSecretsName) {
  Shell("cmake-sensorium run app -- a-canary-in-plain-words");
  const fs::path original = ListDirectory(store_ / "traces").at(0);
  EXPECT_THAT(Shell("sensorium refocus last --focus main").out,
              AllOf(HasSubstr("MATCH"), HasSubstr("withheld as secrets"),
                    Not(HasSubstr("WITHHELD")), Not(HasSubstr("different commands"))));
  fs::remove(original);
  EXPECT_FALSE(StoreHoldsTheCanary());
}

TEST_F(SecretsTest, RedactTakesEveryCopyFromAKilledRun) {
  EXPECT_EQ(Driver({"run", "app", "--", "a-canary-in-plain-words", "die"}).status, 137);
  EXPECT_TRUE(StoreHoldsTheCanary());
  EXPECT_EQ(Shell("SENSORIUM_REDACT_NAMES=pin sensorium redact last").status, 0);
  EXPECT_FALSE(StoreHoldsTheCanary());
  EXPECT_EQ(Shell("SENSORIUM_REDACT_NAMES=pin sensorium redact last").status, 1);
}

TEST_F(SecretsTest, ACopyGivesNoFirmAnswerAndTheAdviceBringsItBack) {
  Shell("SHOP_TOKEN=canary-value cmake-sensorium run app -- canary-value");
  const Outcome watched = Shell("sensorium watch last --at check --expr 'pin == \"x\"'");
  EXPECT_EQ(watched.status, 3);
  EXPECT_THAT(watched.out, HasSubstr("SENSORIUM_NO_REDACT=1"));
}

TEST_F(SecretsTest, BytesThatAreNoTextAreFoundToo) {
  Write("main.c", R"(
    #include <stddef.h>
    void mix(const unsigned char* data, size_t size) {}
    void encrypt_with(const unsigned char* secret, size_t secret_size) {}
    int main(void) {
      const unsigned char bytes[] = "\x91\\\x01" "canary\xfe\xc3\xa9";
      mix(bytes, sizeof bytes);
      encrypt_with(bytes, sizeof bytes);
    })");
  RunApp();
  EXPECT_THAT(Shell("sensorium frame last --fn mix").out, HasSubstr("data=\"<redacted>"));
  EXPECT_FALSE(StoreHoldsTheCanary());
}

TEST_F(SecretsTest, ItsStartIsWithheldWhereATextIsClipped) {
  Write("main.c", R"(
    #include <string.h>
    void echo(const char* text) {}
    void login(const char* password) {}
    int main(int argc, char** argv) {
      const char word[] = {'z', 'q', 'x', 'j', 'k', 'v', 'w', 'z', 'q', 'x', 'j', 'k', 0};
      for (int kept = 3; kept < 12; ++kept) {
        char text[300] = {0};
        memset(text, '.', 200 - kept);
        echo(strcat(text, word));
      }
      login(word);
    })");
  RunApp();
  const std::string rows = Shell("sensorium grep last echo --json").out;
  EXPECT_THAT(rows, AllOf(HasSubstr("...<redacted>"), Not(HasSubstr(".zqx"))));
}

TEST_F(SecretsTest, TheLogOfQueriesKeepsNone) {
  RunApp({"--", "word"});
  Shell(R"sh(
    sensorium watch last --at check --expr 'len(pin) > 0 and password != "canary one"'
    sensorium grep last 'host=db password=canary-two'
    SHOP_TOKEN=canary-three sensorium flow last --value '"canary-three"'
    sensorium watch last --at check --expr 'token == "while"')sh");
  EXPECT_FALSE(StoreHoldsTheCanary());
  EXPECT_THAT(ReadFile(store_ / "invocations.jsonl").value_or(""),
              AllOf(HasSubstr("host=db"), HasSubstr("while")));
}

}  // namespace
}  // namespace sensorium::driver
