#include "query/trace/tables.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using nlohmann::json;
using trace::EventKind;

class StateTest : public QueryTest {
 protected:
  // One call of `f`, whose `x` has each of these texts in turn.
  void RecordTexts(const std::string& lang, const std::vector<std::string>& texts) const {
    TraceBuilder trace = NewTrace();
    trace.Meta("lang", lang).Call("f");
    for (const std::string& text : texts) {
      trace.Note(EventKind::kLine, 2,
                 json{{"deltas", {{"x", {{"k", "dbg"}, {"v", text}}}}}}.dump());
    }
    trace.Return().Finish();
    // Only cmake-sensorium writes these, and only its JSON is skimmed.
    for (const trace::Table& table : trace::kTables) {
      if (std::string_view(table.name).starts_with("cpp_"))
        Tamper("DROP TABLE " + std::string(table.name));
    }
  }

  Reply Watch(const std::string& predicate) const {
    return Ask("watch last --at f --expr '" + predicate + "'");
  }
};

TEST_F(StateTest, RustTellsAnIntegerFromAFloatInFlowAndNotInWatch) {
  RecordTexts("rust", {"5", "5.0", "1e20", R"("a\u{7}")", "None", "Some(5)"});
  EXPECT_THAT(Ask("flow last --value 5.0"),
              AllOf(Answers(0, "e3 LINE"), Answers(0, "sightings: 1 ")));
  EXPECT_THAT(Ask("flow last --value 1e20"), Answers(0, "e4 LINE"));
  EXPECT_THAT(Ask("flow last --value 'Some(5)'"), Answers(1));
  EXPECT_THAT(Watch("x == 5"), Answers(0, "evaluated: 6   hits: 2 "));
  EXPECT_THAT(Watch(R"x(x == "a\x07" or x == None or x == "Some(5)")x"), Answers(0, "hits: 3 "));
  EXPECT_THAT(Watch("len(x) == 2"), Answers(0, "evaluated: 1   hits: 1 "));
  EXPECT_THAT(Watch("x.y == 5"), Refuses("only a C or C++ trace"));
}

TEST_F(StateTest, NodeHasOneKindOfNumberAndHidesItsClipping) {
  RecordTexts("typescript",
              {"5", "-0", "5n", R"("it's")", "'ab'... 3 more characters", "undefined"});
  EXPECT_THAT(Ask("flow last --value 5.0"),
              AllOf(Answers(0, "e2 LINE"), Answers(0, "sightings: 1 ")));
  EXPECT_THAT(Ask("flow last --value 0"), Answers(1));
  EXPECT_THAT(Ask("flow last --value ab"), Answers(1, "1 capture(s) were truncated"));
  EXPECT_THAT(Ask(R"(flow last --value "it's")"), Answers(0, "e5 LINE"));
  EXPECT_THAT(Watch("x == undefined"), Answers(0, "evaluated: 5   hits: 1   not-captured: 2"));
}

TEST_F(StateTest, ArithmeticIsPythonsOutsideCppAndNeverOverflows) {
  RecordTexts("rust", {"-7", "340282366920938463463374607431768211455"});
  EXPECT_THAT(Watch("x / 2 == -3.5 and x % 4 == 1"), Answers(0, "hits: 1 "));
  EXPECT_THAT(Watch("x * x - 1 == (x + 1) * (x - 1) and x + 1 > x"), Answers(0, "hits: 2 "));
  EXPECT_THAT(Watch("x < \"a\""), Answers(3, "errors: 2"));
  EXPECT_THAT(Watch("x == -7 or missing"), Answers(0, "NEVER RECORDED: missing"));
}

TEST_F(StateTest, GapsBetweenSightingsOfAnAddressAreClassified) {
  const auto object = [](const std::string& type) {
    return Args("self", R"({"k":"obj","oid":64,"type":")" + type + "\"}");
  };
  TraceBuilder trace = NewTrace();
  trace.Meta("lang", "python").Meta("capabilities", {{"object_identity", true}});
  trace.Call("use", object("Pot")).Call("stir", object("Pot")).Return().Return();
  trace.Call("stir", object("Pot")).Return().Call("Pot.__init__", object("Pot")).Return();
  trace.Call("lift", object("Lid")).Return().Call("stir", object("Pot")).Return().Finish();
  EXPECT_THAT(Ask("flow last --object use:self"),
              AllOf(Answers(0, "e1..e2 spanned by f1"), Answers(0, "e2..e5 unwitnessed"),
                    Answers(0, "e5..e7 NEW OBJECT"), Answers(0, "e7..e11 ADDRESS REUSED: a Lid")));
  EXPECT_THAT(Ask("flow last --object use:self --after e7"), Answers(0, "e7..e11 ADDRESS REUSED"));
  EXPECT_THAT(Ask("flow last --value 1"), Answers(3, "capabilities.line: false"));
}

TEST_F(StateTest, NothingIsCarriedAcrossRowsThatWereNotStored) {
  TraceBuilder trace = NewTrace();
  trace.Meta("focus_counts", {{{"code_id", 1}, {"statements", 9}, {"stored", 2}}});
  trace.Call("f", Args("n", Num(1)));
  trace.Note(EventKind::kLine, 2, R"({"deltas":{"x":)" + Num(2) + "}}");
  trace.Note(EventKind::kLine, 3, R"({"after_gap":true,"deltas":{"y":)" + Num(3) + "}}");
  trace.Return().Finish();
  Tamper("INSERT INTO cpp_statements VALUES (1, 1, 4, 'skipped', '{\"reason\":\"asm\"}')");
  EXPECT_THAT(Watch("x == 2 && y == 3"), Answers(3, "NOTHING WAS CHECKED"));
  EXPECT_THAT(Watch("n == 5"), AllOf(Answers(3, "not satisfied"), Answers(3, "7 statement(s)"),
                                     Answers(3, "f L4 (asm)")));
  EXPECT_THAT(Ask("why last e2 x"), Answers(0, "x=2  <- written by e2 LINE f L2"));
  EXPECT_THAT(Ask("why last e3 x"), Answers(3, "the rows before e3 were not stored"));
  EXPECT_THAT(Ask("flow last --value 5"), Answers(3, "7 statement(s)"));
  EXPECT_THAT(Ask("frame last f1"), AllOf(Answers(0, "7 statement(s)"), Answers(0, "f L4 (asm)")));
}

TEST_F(StateTest, IdentityIsNotExactAcrossCountedCalls) {
  const std::string self = R"({"k":"obj","type":"Doc","oid":1)";
  TraceBuilder trace = NewTrace();
  trace.Meta("capabilities", {{"object_identity", true}}).Call("main");
  trace.Call("Doc::Doc", Args("this", self + "}")).Return();
  trace.Call("Doc::~Doc", Args("this", self + "}")).Return().Gap("Doc::Doc", 1);
  trace.Call("Doc::print", Args("this", self + R"(,"destroyed":true})")).Return().Return().Finish();
  Tamper("INSERT INTO cpp_objects VALUES (1, 'Doc', 4096, 8, 2, 5)");
  const Reply reply = Ask("flow last --object Doc::print:this");
  EXPECT_THAT(reply, Answers(0, "calls were only counted during its life"));
  EXPECT_THAT(reply.out, AllOf(Not(HasSubstr("exact")), Not(HasSubstr("USE AFTER DESTROY"))));
}

}  // namespace
}  // namespace sensorium::test
