#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using GrepTest = QueryTest;

TEST_F(GrepTest, MatchesTheRenderedRow) {
  RecordSuite();
  EXPECT_THAT(Ask("grep last n=3"), Answers(0, "\ne11 CALL    mix(n=3)\nmatches: 1\n"));
  EXPECT_THAT(Ask("grep last '-> 8'"), Answers(0, "\ne10 RETURN  work -> 8\nmatches: 1\n"));
  EXPECT_THAT(Ask("grep last ''"), Answers(0, "matches: 16\n"));
  EXPECT_THAT(Ask("grep last '' --kind RETURN --fn mix --after e4"), Answers(0, "matches: 2\n"));
}

TEST_F(GrepTest, ContinuationRepeatsEveryFilter) {
  TraceBuilder trace = NewTrace();
  trace.Leaf("It::operator--", 0).BeginCase("it's a case");
  for (int i = 1; i <= 3; ++i) trace.Leaf("It::operator--", i).Leaf("Other::operator--", -i);
  trace.EndCase("passed").Leaf("It::operator--", 4).Finish();
  Reply page =
      Ask("grep --kind CALL --fn It::operator-- --task \"it's a case\" --limit 1 -- last --");
  EXPECT_THAT(page, Answers(0, "(n=1)\nmatches: 3 (showing 1)\n... 2 more"));
  page = Shell(page.Continuation());
  EXPECT_THAT(page, Answers(0, "(n=2)\nmatches: 2 (showing 1)"));
  EXPECT_THAT(Shell(page.Continuation()).out, testing::EndsWith("(n=3)\nmatches: 1\n"));
}

TEST_F(GrepTest, EmptyAnswerIsNoOnlyWhereTheScopeIsWhole) {
  RecordSuite();
  EXPECT_THAT(Ask("grep last nothing"), Answers(3, "test --retain all -R '^app$'"));
  EXPECT_THAT(Ask("grep last nothing --task Bulk.Passes"),
              Answers(3, "cd /src/build && cmake-sensorium test --retain all --case Bulk.Passes"));
  EXPECT_THAT(Ask("grep last nothing --fn mix"), Answers(3, "500 call(s)"));
  EXPECT_THAT(Ask("grep last nothing --task Late.Fails"), Answers(1, "scanned 6 event(s)"));
  EXPECT_THAT(Ask("grep last nothing --fn work"), Answers(1, "--fn work removed 14"));
}

TEST_F(GrepTest, LossThatIsInNoCountLeavesAnEmptyAnswerUndecided) {
  const auto record = [this](const std::string& loss) {
    NewTrace(loss)
        .Leaf("f", 1)
        .Meta("losses", nlohmann::json::parse(R"([{"count":4,"name":")" + loss + "\"}]"))
        .Finish();
  };
  for (const std::string loss : {"calls_inside_probes", "calls_without_room"}) {
    record(loss);
    EXPECT_THAT(Ask("grep " + loss + " nothing"), Answers(3, "4 lost as " + loss));
  }
  record("raises_not_stored");
  for (const std::string kind : {"RAISE", "HANDLED"}) {
    EXPECT_THAT(Ask("grep raises_not_stored f --kind " + kind),
                Answers(3, "4 lost as raises_not_stored"));
  }
  EXPECT_THAT(Ask("grep raises_not_stored nothing --kind CALL"), Answers(1, "matches: 0"));
}

TEST_F(GrepTest, KilledRunLeavesOnlyItsFinishedCasesDecided) {
  TraceBuilder trace = NewTrace();
  trace.BeginCase("Done").Leaf("f", 1).EndCase("passed").BeginCase("Hangs").Call("spin");
  trace.Meta("incomplete", true).Finish();
  EXPECT_THAT(Ask("grep last nothing"), Answers(3, "INCOMPLETE:"));
  EXPECT_THAT(Ask("grep last nothing --task Hangs"), Answers(3, "ended early"));
  EXPECT_THAT(Ask("grep last nothing --task Done"), Answers(1));
}

TEST_F(GrepTest, RowWithoutItsValuesCannotRuleOutAMatch) {
  NewTrace().Call("f", R"({"args":{},"unread":["locals"],"untimed":true})").Return().Finish();
  EXPECT_THAT(Ask("grep last name="), Answers(3, "1 row(s) lack"));
}

TEST_F(GrepTest, OtherThreadsAreLabelledUnderATask) {
  RecordSuite();
  EXPECT_THAT(Ask("grep last n= --task Late.Fails"),
              Answers(0, "work(n=7)  [on thread main/1]\ne11 CALL    mix(n=3)\nmatches: 2"));
}

TEST_F(GrepTest, LineRowsNeedAFocus) {
  RecordSuite();
  EXPECT_THAT(Ask("grep last x --kind LINE"), Answers(3, "--focus"));
  EXPECT_THAT(Ask("grep last x --kind LINE --fn mix"), Answers(3, "test --focus mix"));
}

TEST_F(GrepTest, RepeatedPayloadsAreReadBack) {
  const std::string text(150, 'a');
  TraceBuilder trace = NewTrace();
  for (int i = 0; i < 3; ++i)
    trace.Call("f", Args("s", R"({"k":"str","v":")" + text + "\"}")).Return();
  trace.Finish();
  EXPECT_THAT(Ask("grep last " + text), Answers(0, "matches: 3"));
}

}  // namespace
}  // namespace sensorium::test
