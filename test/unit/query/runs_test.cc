#include <chrono>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class RunsTest : public QueryTest {
 protected:
  // Each is newer than the one before.
  void Add(const std::string& id, const json& meta = json::object()) {
    TraceBuilder trace = NewTrace(id);
    for (const auto& [key, value] : meta.items()) trace.Meta(key, value);
    trace.Leaf("f", 1).Finish();
    clock_ += std::chrono::seconds(1);
    fs::last_write_time(store_.TracePath(id), clock_);
  }

  std::string Resolve(const std::string& reference) {
    const std::string out = Ask("tree " + reference).out;
    return out.substr(0, out.find('\n'));
  }

 private:
  fs::file_time_type clock_ = fs::file_time_type::clock::now() - std::chrono::hours(1);
};

TEST_F(RunsTest, EmptyStoreIsNo) {
  EXPECT_THAT(Ask("runs"), Answers(1, "no traces recorded"));
  EXPECT_THAT(Ask("info last"), Refuses("is empty"));
}

TEST_F(RunsTest, GroupsAnInvocationAtItsFirstMember) {
  Add("a", {{"invocation", "i"}, {"ctest_verdict", "passed"}});
  Add("b", {{"exit_status", nullptr}, {"exit_signal", 11}, {"ctest_test", nullptr}});
  Add("c", {{"invocation", "i"},
            {"exit_status_basis", "unwitnessed"},
            {"incomplete", true},
            {"parent_run", "a"}});
  EXPECT_EQ(Ask("runs").out, R"(invocation i: cmake-sensorium test
  a  exit:0  events:2  cmd: app 'two words'  test: app (passed)
  c  exit:unwitnessed  events:2  cmd: app 'two words'  [INCOMPLETE]  child
b  exit:signal 11  events:2  cmd: app 'two words'
)");
}

TEST_F(RunsTest, LargeInvocationShowsItsFailures) {
  for (int i = 10; i < 40; ++i)
    Add(absl::StrCat("r", i), {{"invocation", "i"}, {"failed", i == 25}});
  const Reply reply = Ask("runs");
  EXPECT_THAT(reply, AllOf(Answers(0, "  r25  "), Answers(0, "... 27 more")));
  EXPECT_EQ(CountOf(Shell(reply.Continuation()).out, "exit:"), 30);
  EXPECT_EQ(CountOf(Ask("runs --failed").out, "exit:"), 1);
  EXPECT_THAT(Ask("runs --last 2").out,
              testing::MatchesRegex("[^\n]*\n  r38[^\n]*\n  r39[^\n]*\n"));
  EXPECT_THAT(Ask("runs --last 0"), Refuses("--last"));
}

TEST_F(RunsTest, LastIsTheInvocationsFirstFailureElseItsNewestTopLevelTrace) {
  Add("old", {{"invocation", "h"}, {"failed", true}});
  Add("first", {{"invocation", "i"}});
  Add("parent", {{"invocation", "i"}});
  Add("child",
      {{"invocation", "i"}, {"parent_run", "parent"}, {"exit_status", 1}, {"failed", false}});
  EXPECT_EQ(Resolve("last"), "run parent");
  Add("y", {{"invocation", "j"}, {"failed", true}, {"start_ts", 1}});
  Add("x", {{"invocation", "j"}, {"failed", true}, {"start_ts", 2}});
  Add("z", {{"invocation", "j"}});
  EXPECT_EQ(Resolve("last"), "run y");
}

TEST_F(RunsTest, LastOfAProgramStartedByHandIsTheParent) {
  Add("parent");
  Add("child", {{"parent_run", "parent"}});
  EXPECT_EQ(Resolve("last"), "run parent");
}

TEST_F(RunsTest, ReferenceIsAnIdAPrefixOrAPath) {
  Add("ab");
  Add("abc");
  EXPECT_EQ(Resolve("ab"), "run ab");
  EXPECT_THAT(Ask("tree a"), Refuses("ab, abc"));
  EXPECT_THAT(Ask("tree zz"), Refuses("'zz'"));
  const std::string copy = directory_ / "from ci.db";
  fs::rename(store_.TracePath("ab"), copy);
  EXPECT_EQ(Resolve("a"), "run abc");
  const Reply reply = Ask("grep '" + copy + "' '' --limit 1");
  EXPECT_THAT(Shell(reply.Continuation()), Answers(0, "run from ci\ne2 RETURN"));
}

TEST_F(RunsTest, OneBadTraceDoesNotHideTheOthers) {
  Add("good");
  std::ofstream(store_.TracePath("junk")) << "no database";
  EXPECT_THAT(Ask("runs"), AllOf(Answers(0, "good  exit:0"), Answers(0, "junk  not readable")));
  EXPECT_THAT(Ask("tree last"), AllOf(Answers(0, "run good\n"), Answers(0, "traces: junk")));
}

}  // namespace
}  // namespace sensorium::test
