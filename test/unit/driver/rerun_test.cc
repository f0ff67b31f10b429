// A large suite stores few of its passing cases, and runs a failed one again to store it.
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

using ::testing::ContainsRegex;

constexpr char kStoredAgain[] = "stored from a second, protected run";
constexpr char kNotStored[] = "not stored whole";

// The first two cases use up what a suite may store. `late` makes 5,000 calls and fails.
constexpr char kSuite[] = R"(
  #include <gtest/gtest.h>
  #include <fstream>
  #include <unistd.h>
  int mix(int n) { return n % 7; }
  int other(int n) { return n % 7; }
  int spin(int calls) { int sum = 0; for (int n = 0; n < calls; ++n) sum += mix(n); return sum; }
  bool asked(const char* name) { return getenv(name) != nullptr; }
  const bool is_second = access("log", F_OK) == 0;
  TEST(Suite, first) { spin(60000); }
  TEST(Suite, second) { spin(60000); }
  TEST(Suite, small) { spin(3); }
  TEST(Suite, large) {
    spin(1000);
    if (asked("PASSING_CASE_VARIES") && is_second) other(1);
  }
  TEST(Suite, late) {
    std::ofstream("log", std::ios::app) << "ran\n";
    printf("it is the %s run\n", is_second ? "second" : "first");
    const int sum = spin(5000);
    if (asked("CRASH")) abort();
    if (asked("FLAKY") && is_second) return;
    EXPECT_EQ(sum + (asked("VALUE_VARIES") && is_second), 0);
  })";

class RerunTest : public WorkspaceTest {
 protected:
  void Prepare(const char* source = kSuite) const {
    Write("main.cc", source);
    WriteProject("CXX", R"(
      find_package(GTest REQUIRED)
      add_executable(app main.cc)
      target_link_libraries(app GTest::gtest_main)
      add_test(app app))");
    Configure();
  }

  // Returns the driver's own lines.
  std::string Test(Arguments options = {}) const {
    RemoveAll(shadow_ / "log").IgnoreError();
    options.insert(options.begin(), {"test", "--output-on-failure"});
    const Outcome outcome = Driver(options);
    EXPECT_EQ(outcome.status, 8) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, Not(HasSubstr("the second run")));
    EXPECT_EQ(ReadFile(shadow_ / "log"), "ran\n");
    EXPECT_THAT(outcome.err, HasSubstr("1 trace: "));
    return outcome.err;
  }

  Outcome Ask(const std::string& question) const {
    return Shell((driver_.parent_path() / "sensorium").string() + " " + question);
  }

  // Of `mix` with this argument.
  bool HasCall(const std::string& task, int n) const {
    return Ask("watch last --at mix --expr 'n == " + std::to_string(n) + "' --task Suite." + task)
               .status == 0;
  }
};

TEST_F(RerunTest, ALateFailureIsStoredWholeAndNothingHappensTwice) {
  Prepare();
  EXPECT_THAT(Test(), HasSubstr(kStoredAgain));
  EXPECT_TRUE(HasCall("late", 1000));
  EXPECT_THAT(Ask("tree last --task Suite.late").out,
              AllOf(HasSubstr("RERUN: "), Not(HasSubstr("TRUNCATED"))));
  EXPECT_THAT(Shell("sqlite3 \"$SENSORIUM_DIR\"/traces/*.db 'SELECT data FROM output'").out,
              HasSubstr("it is the first run"));
  EXPECT_THAT(ListDirectory(store_ / "spools"), IsEmpty());

  EXPECT_TRUE(HasCall("small", 2));
  // The runtime had stored the first, but whether it does depends on the order.
  for (const std::string task : {"first", "large"}) {
    const Outcome absent = Ask("watch last --at mix --expr 'n == 500' --task Suite." + task);
    EXPECT_EQ(absent.status, 3);
    EXPECT_THAT(absent.out, HasSubstr("--case Suite." + task));
  }

  environment_["CRASH"] = "1";
  EXPECT_THAT(Test(), HasSubstr(kStoredAgain));
  EXPECT_TRUE(HasCall("late", 1000));
}

TEST_F(RerunTest, ASecondRunThatDiffersIsNotUsed) {
  Prepare();
  for (const char* difference : {"FLAKY", "VALUE_VARIES", "PASSING_CASE_VARIES"}) {
    SCOPED_TRACE(difference);
    environment_[difference] = "1";
    EXPECT_THAT(Test(), HasSubstr(kNotStored));
    EXPECT_FALSE(HasCall("late", 1000));
    EXPECT_TRUE(HasCall("late", 3100));
    EXPECT_THAT(Ask("doctor last").out, AllOf(HasSubstr("14995"), Not(HasSubstr("RERUN"))));
    environment_.erase(difference);
  }
}

TEST_F(RerunTest, RetainCasesStoresTheFirstRunWithTheSameHashes) {
  Prepare();
  Test();
  const std::string again = ListDirectory(store_ / "traces").front().stem();
  EXPECT_THAT(Test({"--retain", "cases"}),
              AllOf(Not(HasSubstr(kStoredAgain)), Not(HasSubstr(kNotStored))));
  EXPECT_TRUE(HasCall("late", 1000));
  EXPECT_TRUE(HasCall("first", 1000));
  EXPECT_THAT(Ask("diff last " + again).out, HasSubstr("MATCH"));
}

TEST_F(RerunTest, RunNeverRunsAnythingTwice) {
  Prepare();
  EXPECT_THAT(Driver({"run", "app"}).err, Not(HasSubstr(kStoredAgain)));
  EXPECT_TRUE(HasCall("late", 1000));
}

// Each `Sheet` is some KB in a trace, and no two are alike.
constexpr char kLargeValues[] = R"(
  #include <gtest/gtest.h>
  struct Cell { std::string text = std::string(100, 't'); int width = 1, height = 2, id = 0; };
  struct Line { Cell a, b, c, d, e, f, g, h; };
  struct Sheet {
    explicit Sheet(int id) { head.a.id = id; }
    int Touch() { return ++foot.a.id; }
    Line head, body, foot;
  };
  struct Sheets : testing::TestWithParam<int> { Sheet sheet{GetParam()}; };
  TEST_P(Sheets, AreTouched) {
    for (int n = 0; n < atoi(getenv("TOUCHES")); ++n) sheet.Touch();
    EXPECT_NE(GetParam(), 2999);
  }
  INSTANTIATE_TEST_SUITE_P(Of, Sheets, testing::Range(0, 3000));)";

TEST_F(RerunTest, ManySmallCasesWithLargeValuesStayWithinTheSize) {
  Prepare(kLargeValues);
  for (const char* touches : {"0", "10"}) {
    SCOPED_TRACE(touches);
    environment_["TOUCHES"] = touches;
    RemoveAll(store_).IgnoreError();
    EXPECT_EQ(Driver({"test"}).status, 8);
    EXPECT_LE(fs::file_size(ListDirectory(store_ / "traces").front()), 20'000'000U);
    const auto ask_of = [&](const std::string& id) {
      return Ask("grep last width=1 --kind RETURN --task Of/Sheets.AreTouched/" + id);
    };
    EXPECT_EQ(ask_of("2999").status, 0);
    EXPECT_EQ(ask_of("0").status, 0);
    const Outcome absent = ask_of("1500");
    EXPECT_EQ(absent.status, 3);
    EXPECT_THAT(absent.out, HasSubstr("--case Of/Sheets.AreTouched/1500"));
  }
}

constexpr char kCounter[] = R"(
  #include <stdlib.h>
  int mix(int n) { return n % 7; }
  int main(int argc, char** argv) {
    for (int n = 0; n < atoi(argv[1]); ++n) mix(n);
    return argc > 2;
  })";

TEST_F(RerunTest, TwoHundredThousandSmallEventsStayWholeWhateverTheBuildRan) {
  Write("main.c", kCounter);
  WriteProject("C", R"(
    add_executable(app main.c)
    add_custom_command(TARGET app POST_BUILD COMMAND app 99999 COMMAND app 99999)
    add_test(app app 99999))");
  Configure();
  EXPECT_THAT(Driver({"test"}).err, HasSubstr(" 200,000 events stored"));
  EXPECT_LE(fs::file_size(ListDirectory(store_ / "traces").front()), (20 << 20) + (48 << 10));
}

TEST_F(RerunTest, TheSameIsKeptInAnyOrderAndAScriptsChildIsStored) {
  Write("main.c", kCounter);
  WriteProject("C", R"(
    add_executable(app main.c)
    add_test(a app 60000)
    add_test(b app 60000)
    add_test(c app 5000)
    add_test(d sh -c "./app 10 && ./app 5000 fail"))");
  Configure();
  for (const Arguments& order : {Arguments{"test"}, {"test", "-j2", "--schedule-random"}})
    EXPECT_THAT(Driver(order).err, ContainsRegex("5 traces: .* 10,030 events stored"));
}

}  // namespace
}  // namespace sensorium::driver
