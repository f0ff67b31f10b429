#include "absl/strings/str_replace.h"
#include "query/commands/grep/row_filter.h"
#include "query/format/rows.h"
#include "query/model/languages.h"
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

TEST_F(GrepTest, ALongSearchStillFindsAndCountsEveryMatch) {
  TraceBuilder trace = NewTrace();
  for (int64_t n = 0; n < 10'500; ++n) trace.Leaf("step", n);
  trace.Call("late", R"({"args":{},"unread":["locals"],"untimed":true})").Return().Finish();
  EXPECT_THAT(Ask("grep last n=10499"), Answers(0, "matches: 1\n"));
  EXPECT_THAT(Ask("grep last step --limit 1"), Answers(0, "matches: 21000 "));
  EXPECT_THAT(Ask("grep last absent"), Answers(3, "1 row(s) lack some of their values"));
}

TEST(RowFilterTest, NoPieceOfARowIsRuledOutAndOtherTextIs) {
  constexpr const char* kPayloads[] = {
      "",
      R"({"args":{"p":{"k":"none"},"q":{"k":"bool"},"r":{"k":"unread","type":"T"},"s":{"k":"num","v":NaN}},
          "unread":["x"],"value":{"k":"dbg","v":"z","inside":{"type":"D","oid":5,"offset":16},"destroyed":true}})",
      R"({"deltas":{"a":{"k":"num","v":-Infinity},"b":{"k":"unread"}},"after_gap":true,"outcome":true,"exc":{}})",
      R"({"value":{"k":"num","v":113,"char":true}})",
      R"({"value":{"k":"num","v":NaN,"unit":"ms"}})",
      R"({"value":{"k":"str","v":"\u0007b\nc\u0041"}})",
      "{\"value\":{\"k\":\"str\",\"v\":\"\x7f\xffz\"}}"};
  for (const char* name : {"cpp", "python"}) {
    trace::RunListing meta;
    meta.lang = name;
    const lang::Language& language = **lang::LanguageOf(meta);
    for (const char* payload : kPayloads) {
      const std::string json = absl::StrReplaceAll(payload, {{"\n", ""}});
      for (const auto& [kind, kind_name] : kEnumTable<trace::EventKind>) {
        trace::Event event;
        event.id = 987;
        event.line = 42;
        event.kind = kind;
        ASSERT_TRUE(trace::DecodePayloadInto(json, event.payload)) << json;
        std::string row;
        query::FormatEventRow(language, event, "ns::work", query::Detail::kBrief, row);
        for (size_t start = 0; start < row.size(); ++start) {
          const std::string piece = row.substr(start, 12);
          EXPECT_TRUE(query::RowFilter(language, piece).MayMatch(987, 42, "ns::work", json))
              << piece;
        }
      }
    }
    EXPECT_FALSE(query::RowFilter(language, "n=12").MayMatch(987, 42, "f", Args("n", Num(21))));
  }
}

}  // namespace
}  // namespace sensorium::test
