#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using InfoTest = QueryTest;
using nlohmann::json;

TEST_F(InfoTest, GivesExactTotalsAndFailuresFirst) {
  RecordSuite();
  const Reply reply = Ask("info last");
  for (const char* expected : {
           "TRUNCATED: 500 call(s)",
           "\ncmd: ./app 'two words'\n",
           "\nexit: 1 (waited)  events: 16  duration: 1.500s\n",
           "\ncapabilities: line=yes stdin=no\n",
           "\nrecorded: CALL 8  RETURN 8  RAISE 0  HANDLED 0  YIELD 0  RESUME 0  LINE 0\n",
           "\ncalls: 508 counted, 8 stored\n",
           "\nredaction: none (plaintext)\n",
           "\nfingerprint thread 1 (main): feed (2 causal events)\n",
           "\ntasks: 2  failed 1  passed 1\n  t2: Late.Fails  FAILED\n  t1: Bulk.Passes  passed\n",
           "assertion in Late.Fails at /src/main.cpp:31 (f5 late): expected 5\\ngot 4\n",
           "\nhot functions:\n  503x main.cpp:mix  (3 stored)\n",
       }) {
    EXPECT_THAT(reply, Answers(0, expected));
  }
}

TEST_F(InfoTest, NamesRedactedVariablesAndShowsNoValueOrDigest) {
  TraceBuilder trace = NewTrace();
  trace.Meta("env", {{"API_KEY", "<redacted>"}, {"COLOUR", "mauve"}});
  trace
      .Meta("redaction", json::parse(R"({"rule":"v1","mode":"on","keyed":true,"key_id":"1234abcd",
      "env":{"API_KEY":"d1d1d1d1d1d1d1d1"},"by":"converter","values":2})"))
      .Finish();
  const Reply reply = Ask("info last");
  EXPECT_THAT(reply, Answers(0, "env:0123456789abcdef (2 vars, 1 redacted: API_KEY)"));
  EXPECT_THAT(reply, Answers(0, "rule v1, keyed (key 1234abcd), by converter; values redacted: 2"));
  EXPECT_THAT(reply.out, Not(testing::ContainsRegex("mauve|d1d1")));
}

TEST_F(InfoTest, ListsEveryLoss) {
  TraceBuilder trace = NewTrace();
  trace.Meta("losses", json::parse(R"([{"name":"spool_cut_off","count":1,"detail":"at byte 9"}])"));
  trace.Meta("elisions", json::parse(R"([{"qualname":"hot","elided":70,"kept":16}])")).Finish();
  EXPECT_THAT(Ask("info last"), AllOf(Answers(0, "loss: spool_cut_off x1: at byte 9"),
                                      Answers(0, "hot: 70 left out, 16 stored")));
}

TEST_F(InfoTest, WhatWasNotMeasuredIsUnknown) {
  NewTrace().Meta("incomplete", true).Finish();
  Tamper(
      "DELETE FROM meta WHERE key IN ('exit_status', 'exit_status_basis', 'end_ts', "
      "'truncated_count')");
  EXPECT_THAT(Ask("info last"), AllOf(Answers(0, "exit: ?  events: 0  duration: ?"),
                                      Answers(0, "truncated values: ?")));
}

}  // namespace
}  // namespace sensorium::test
