// The traces of other recorders, each read by its own language's rules.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "test/unit/query/foreign_trace.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

constexpr char kOtherRun[] = "20300102-030406-d4e5f6";
constexpr char kNoArgs[] = R"({"args":{}})";

class LanguagesTest : public QueryTest {
 protected:
  ForeignTrace Record(const std::string& lang, int format = 4,
                      const std::string& run = kRun) const {
    return {store_, run, lang, format};
  }
};

template <typename... Texts>
testing::Matcher<Reply> Says(int exit_status, const Texts&... texts) {
  return AllOf(Answers(exit_status), Answers(exit_status, texts)...);
}

testing::Matcher<Reply> Lacks(const std::string& text) {
  return testing::Field(&Reply::out, Not(HasSubstr(text)));
}

std::string PythonError(int serial, int address = 0, const std::string& type = "KeyError") {
  return absl::StrFormat(R"({"type":"%s","msg":"k","serial":%d,"oid":%d})", type, serial,
                         address == 0 ? serial : address);
}

std::string How(const std::string& how) { return absl::StrCat(R"("how":")", how, "\""); }

std::string Link(const std::string& how, int serial, const std::string& more = "") {
  return absl::StrCat(How(how), R"(,"chain":{"serial":)", serial, more.empty() ? "" : ",", more,
                      "}");
}

std::string Ends(const std::string& terminal) {
  return absl::StrCat(R"("terminal":")", terminal, "\"");
}

constexpr char kErr[] = R"({"kind":"err","type":"io::Error","msg":"Gone"})";
constexpr char kPanic[] =
    R"({"kind":"panic","type":"panic","msg":"oh no","serial":1,"loc":"unit.src:8:3"})";

TEST_F(LanguagesTest, PythonValuesAreItsLiteralsHoweverOddTheJson) {
  const std::string digits(400, '7');
  Record("python")
      .Meta("argv", R"(["prog\udc80"])")
      .Call("f", R"({"args":{"a":{"k":"num","v":)" + digits + R"(},"b":{"k":"num","v":-Infinity},
      "c":{"k":"str","v":"it's \ud800 \ud83d\ude00","trunc":true},
      "d":{"k":"seq","type":"list","len":null,"unread":["len"],"sample":[{"k":"bool","v":true}]},"e":{"k":"none"}}})")
      .Return("{}");
  const std::string call = "f(a=" + digits +
                           R"(, b=-inf, c="it's \ud800 )"
                           "\U0001f600"
                           R"("~, d=list[?]=[True], ...))";
  EXPECT_THAT(Ask("tree last"), Answers(0, "f1 e1 " + call + " -> ?\n"));
  EXPECT_THAT(Ask("grep last =-inf"), Answers(0, "e1 CALL    " + call + "\n"));
}

TEST_F(LanguagesTest, AFramesStateComesFromItsLastSuspension) {
  {
    ForeignTrace trace = Record("python");
    for (int serial = 0; const char* type : {"CancelledError", "GeneratorExit", "KeyError"}) {
      const std::string thrown = PythonError(++serial, 0, type);
      trace.Call("g", kNoArgs, "generator")
          .Note("YIELD", 4, "{}")
          .Note("RESUME", 5, R"({"thrown":)" + thrown + "}")
          .Unwind(thrown);
    }
    trace.Call("g", kNoArgs, "generator")
        .Note("YIELD", 4, "{}")
        .Note("RESUME", 4, "")
        .Unwind(PythonError(9));
    trace.Call("h", R"({"args":{},"caller_code":1})").Note("YIELD", 7, R"({"awaiting":"Future"})");
  }
  EXPECT_THAT(Ask("tree last"),
              Answers(0,
                      "f1 e1 g() [generator] ~ cancelled (CancelledError thrown in at L5)\n"
                      "f2 e4 g() [generator] ~ abandoned (GeneratorExit thrown in at L5)\n"
                      "f3 e7 g() [generator] ~ unwound by KeyError thrown in at L5\n"
                      "f4 e10 g() [generator] !! KeyError('k')\n"
                      "f5 e13 h() ~ suspended at L7 at end of recording  <- g (no frame: started "
                      "before recording)\n"));
  EXPECT_THAT(Ask("frame last f1"),
              Says(0, "state: cancelled at L5", "unwound: CancelledError('k')"));
  EXPECT_THAT(
      Ask("frame last f5"),
      Says(0, "closed: open  state: suspended at L7", "  ~ e14 YIELD   h L7 awaiting Future",
           "cd /p && sensorium run --focus pkg.unit:h -- prog 'a b'  # the Python package's"));
}

TEST_F(LanguagesTest, ReadingAWalTraceLeavesNothingBesideIt) {
  Record("rust", 4, "odd?#%41").Call("f").Return();
  EXPECT_THAT(Shell("sensorium tree last && ls -A $SENSORIUM_DIR/traces"),
              AllOf(Answers(0, "f1 e1 f()"), Lacks(".db-")));
}

TEST_F(LanguagesTest, OldFormatsShowCallsThatHaveNoFrame) {
  for (const int format : {1, 2}) {
    Record("python", format)
        .Call("main")
        .UnframedCall("fetch", R"({"args":{},"unframed":"coroutine","parent_frame":1})")
        .Return()
        .Call("parse", R"({"args":{},"caller_code":2})")
        .Return();
    const Reply tree = Ask("tree last");
    EXPECT_THAT(tree, Answers(0,
                              "f1 e1 main() -> None\n  e2 fetch() [coroutine] (unframed)\nf2 e4 "
                              "parse() -> None  <- fetch (unframed)\n"));
    EXPECT_EQ(CountOf(tree.out, "parentage: ASSUMED"), format == 1 ? 1 : 0);
    EXPECT_THAT(Shell(Ask("tree last --depth 0").Continuation()), Answers(0, "f1 e1 main()"));
    EXPECT_THAT(Ask("frame last --fn fetch"), Says(1, "only unframed calls", "sensorium grep"));
    EXPECT_THAT(Ask("info last"), Says(0, "capabilities: undeclared", "too old",
                                       "unframed calls: 1", "1x unit.src:fetch"));
    EXPECT_THAT(Ask("grep last fetch"), Answers(0, "matches: 1"));
    EXPECT_THAT(Ask("doctor last"), Answers(1, "nothing failed"));
  }
}

TEST_F(LanguagesTest, PythonJudgesARaiseByHowItsHandlersFrameEnded) {
  {
    ForeignTrace trace = Record("python");
    const auto handled = [&](const char* name, const std::string& error) -> ForeignTrace& {
      return trace.Call(name).Raise(2, error).Handle(3, error);
    };
    handled("drops", PythonError(1)).Return();
    handled("again", PythonError(2))
        .Raise(4, PythonError(2))
        .Handle(5, PythonError(2))
        .Unwind(PythonError(2));
    handled("twin", PythonError(3, 77)).Return();
    handled("other", PythonError(4, 77)).Unwind(PythonError(40));
    const std::string cancel = PythonError(50, 0, "CancelledError");
    handled("waits", PythonError(5))
        .Note("RESUME", 6, R"({"thrown":)" + cancel + "}")
        .Unwind(cancel);
    handled("hangs", PythonError(6)).LeaveOpen();
    handled("dies", PythonError(7)).Unwind(PythonError(7)).Meta("uncaught", PythonError(7));
  }
  EXPECT_THAT(
      Ask("exceptions last"),
      Says(0, "uncaught: KeyError('k')\nraised (8):",
           "SWALLOWED at e3 drops L3 -- caught in f1 drops, which returned",
           "re-raised at e8 again L4", "propagated -- it went on from f2 again",
           "ambiguous (same address) at e12 twin", "f4 other, which was then ended by another",
           "SWALLOWED at e19 waits L3 -- caught in f5 waits, which was later cancelled",
           "f6 hangs, which never closed",
           "dispositions: swallowed 2, uncaught 1, re-raised 1, propagated 1, ambiguous 3\n"));
  const Reply first = Ask("exceptions last --limit 6");
  EXPECT_THAT(first.Continuation(), testing::EndsWith("--limit 6 --after e18"));
  EXPECT_THAT(Shell(first.Continuation()), Answers(0, "raised (2): --after skipped 6"));
  Tamper("UPDATE meta SET value = 'true' WHERE key = 'incomplete'");
  EXPECT_THAT(Ask("exceptions last"), AllOf(Answers(0, "ambiguous 4\n"), Lacks("propagated")));
}

TEST_F(LanguagesTest, WithoutSerialsARepeatIsReRaisedOnlyOnProof) {
  const std::string a = R"({"type":"A","msg":"m","oid":1})";
  const std::string b = R"({"type":"B","msg":"m","oid":2})";
  Record("python", 1)
      .Call("passes")
      .Raise(2, a)
      .Handle(3, a)
      .Raise(4, a)
      .Unwind(a)
      .Call("loops")
      .Raise(2, b)
      .Handle(3, b)
      .Raise(2, b)
      .Unwind(b);
  EXPECT_THAT(Ask("exceptions last"),
              Says(0, "LEGACY TRACE", "re-raised at e4 passes L4",
                   "dispositions: re-raised 1, propagated 2, ambiguous 1\n"));
}

TEST_F(LanguagesTest, RustReadsEachChainsEndingAndGroupsShapes) {
  {
    ForeignTrace trace = Record("rust");
    trace.Meta("sites", R"([{"file":"pkg/unit.src","qualname":"case","test":true}])").Call("case");
    for (const int serial : {1, 2}) {
      trace.Call("sink")
          .Call(serial == 1 ? "read" : "write")
          .Raise(3, kErr, Link("exit", serial))
          .Return();
      trace.Handle(9, kErr, Link("sink_ok", serial, Ends("swallowed_candidate"))).Return();
    }
    trace.Raise(4, kErr, Link("try", 3))
        .Raise(5, kErr, Link("exit", 3, R"("translated":true,)" + Ends("returned_to_harness")));
    trace.Raise(6, kErr, Link("try", 4, R"("hop":3,)" + Ends("propagated")));
    trace.Handle(7, kErr, Link("arm_ambiguous", 5, Ends("merged"))).Raise(8, kErr).Return();
    trace.Call("boom")
        .Call("read")
        .Raise(3, kErr, Link("exit", 6, Ends("panicked")))
        .Return()
        .Raise(8, kPanic)
        .Unwind(kPanic);
  }
  EXPECT_THAT(Ask("exceptions last"),
              Says(0, "panics: 1 ", "raised (7):",
                   "L3  [×2: e4, e10]\n    hops: e4 read L3 (exit) -> e6 sink L9 (sink_ok)\n",
                   "absorbed by sink_ok in f2 sink, which then returned ok\n    origins: 2 "
                   "distinct; routes: 2 distinct",
                   "(exit, translated to io::Error)", "by the test f1 case", "after 3 hop(s)",
                   "ambiguous (merged) at e17 case L7 -- arm_ambiguous in f1 case",
                   "ambiguous (no terminal)", "f6 boom held it and then ended in panic('oh no')",
                   "dispositions: swallowed 2, panicked 1, returned-to-harness 1, propagated 1, "
                   "ambiguous 2\n"));
  EXPECT_THAT(Ask("frame last --fn boom"),
              Says(0, "unwound: panic('oh no') at unit.src:8:3", "cargo sensorium --focus boom"));
  EXPECT_THAT(Ask("failures last"), Answers(1, "no failures among 1 test"));
}

TEST_F(LanguagesTest, TypeScriptGivesEachAmbiguityItsReason) {
  {
    ForeignTrace trace = Record("typescript");
    const auto handled = [&](const char* name, int serial, const char* how) -> ForeignTrace& {
      return trace.Call(name).Raise(2, Thrown(serial)).Handle(3, Thrown(serial), How(how));
    };
    trace.Task("a > b").Meta("unhandled_rejections", R"([{"type":"Oops","msg":"bad","serial":8}])");
    handled("retry", 1, "catch")
        .Raise(4, Thrown(1))
        .Handle(5, Thrown(1), How("sink_empty_catch"))
        .Return();
    handled("keeps", 2, "catch").Handle(4, Thrown(2), How("catch_callback_opaque")).Return();
    handled("waits", 3, "catch").LeaveOpen();
    handled("wraps", 4, "catch").Unwind(Thrown(40));
    trace.Call("outer").Call("inner").Raise(2, Thrown(5)).Unwind(Thrown(5)).Return();
    trace.Call("root").Raise(2, Thrown(6)).Unwind(Thrown(6));
    trace.Call("stray").Handle(2, Thrown(7), How("catch_unheard_of")).Raise(3, Thrown(8)).Return();
    trace.Call("words")
        .Raise(2, Thrown(9, "string", "once"))
        .Handle(3, Thrown(10, "string", "once"), How("catch"));
    trace.Raise(4, Thrown(11, "number", "1")).Raise(5, Thrown(12, "number", "1")).Return();
  }
  const Reply reply = Ask("exceptions last");
  EXPECT_THAT(
      reply,
      Says(0, "unhandled rejections: 1\n", "RE-RAISED -- raised again at e4 retry L4 → swallowed",
           "hops: e2 retry L2",
           "PROPAGATED -- it left the root frame f7 root, to the harness, in the test 'a > b'",
           "(catch_callback_opaque)",
           "dispositions: swallowed 2, uncaught 1, re-raised 1, propagated 1, ambiguous 7\n"
           "ambiguous by reason: escaped 1, untraced catcher 1, suspended 1, translated 1, "
           "primitive 2, orphan 1\n"));
  EXPECT_EQ(CountOf(reply.out, "SWALLOWED"), 2);
}

TEST_F(LanguagesTest, AnInvocationIsMergedOrRefusedWhole) {
  const auto member = [&](const char* run, const char* lang, const char* capabilities) {
    Record(lang, 4, run)
        .Meta("invocation", R"("inv-1")")
        .Meta("cargo_args", R"(["test"])")
        .Meta("capabilities", capabilities)
        .Call("sink")
        .Handle(9, kErr, Link("sink_ok", 1, Ends("swallowed_candidate")))
        .Return();
  };
  const char* able = R"({"err_flow":true})";
  member(kRun, "rust", able);
  member(kOtherRun, "rust", able);
  EXPECT_THAT(Ask("exceptions inv"), Says(0, "invocation inv-1: 2 process(es)  cargo test",
                                          "[×2 over 2 processes: first e2", "swallowed 2"));
  member(kOtherRun, "rust", "{}");
  EXPECT_THAT(Ask("exceptions inv"),
              AllOf(Says(3, "REFUSED: `exceptions`", "rec 1.2", "capabilities.err_flow: false",
                         "nothing was checked"),
                    Lacks("raised")));
  member(kOtherRun, "typescript", able);
  EXPECT_THAT(Ask("exceptions inv"), Answers(3, "one language"));
  member(kRun, "python", able);
  member(kOtherRun, "python", able);
  EXPECT_THAT(Ask("exceptions inv"), Answers(3, "no rules for an invocation"));
}

TEST_F(LanguagesTest, InCOnlyASignalThatEndedTheProcessIsUncaught) {
  const std::string signal =
      R"({"kind":"signal","type":"SIGSEGV","msg":"at 0","serial":2,"signal":11})";
  Record("c")
      .Meta("exit_status", "null")
      .Meta("exit_signal", "11")
      .Call("main")
      .Call("jumps")
      .Raise(2, R"({"kind":"signal","type":"SIGFPE","msg":"","serial":1,"signal":8})")
      .Unwind(R"({"kind":"longjmp","type":"longjmp"})")
      .Call("TestCrash")
      .Raise(6, signal)
      .Unwind(signal)
      .Unwind(signal);
  EXPECT_THAT(Ask("exceptions last"), Answers(0, "dispositions: uncaught 1, ambiguous 1\n"));
  EXPECT_THAT(Ask("tree last"), Answers(0, "jumps() ~ left by longjmp"));
  EXPECT_THAT(
      Ask("failures last"),
      Answers(
          0,
          "failed (1):\n  TestCrash  f3 TestCrash\n    from f3 TestCrash at L6: SIGSEGV('at 0')"));
  EXPECT_THAT(Ask("frame last f1"), Answers(0, "cmake-sensorium run --focus main prog -- 'a b'"));
}

TEST_F(LanguagesTest, AnUnwoundTestIsListedAndExplained) {
  Record("python")
      .Call("test_fine")
      .Return()
      .Call("Suite.test_sum")
      .Call("price", Args("n", Num(4)))
      .Return(Result(Num(41)))
      .Call("check", Args("got", Num(41)))
      .Raise(12, PythonError(1))
      .Unwind(PythonError(1))
      .Unwind(PythonError(1))
      .Call("test_silent")
      .Call("deep")
      .Unwind(PythonError(2))
      .Unwind(PythonError(2));
  EXPECT_THAT(Ask("failures last"),
              Answers(0,
                      "failed (2):\n  Suite.test_sum  f2 Suite.test_sum\n    from f4 check at L12: "
                      "KeyError('k')\n"
                      "  test_silent  f5 test_silent\n    from f6 deep: KeyError('k')\n"));
  Tamper("DELETE FROM frames WHERE id > 4");
  EXPECT_THAT(Ask("doctor"), Says(0, "FAILED Suite.test_sum: KeyError('k') at pkg/unit.src:12",
                                  "f4 check(got=41)", "price(n=4) -> 41"));

  Record("python")
      .Meta("uncaught", PythonError(1))
      .Meta("exit_status", "1")
      .Call("main")
      .Raise(3, PythonError(1))
      .Unwind(PythonError(1));
  EXPECT_THAT(Ask("failures last"), Says(1, "no tests were recorded", "sensorium doctor"));
  EXPECT_THAT(Ask("doctor"), Says(0, "FAILED prog: KeyError('k')", "uncaught: e2 RAISE"));

  Record("typescript")
      .Task("adds up")
      .Call("<anonymous>")
      .Unwind(Thrown(1))
      .Task("fine")
      .Call("<anonymous>")
      .Return();
  EXPECT_THAT(Ask("failures last"), Answers(0, "failed (1):\n  adds up  f1 <anonymous>"));
  EXPECT_THAT(Ask("doctor last --task 'adds up'"), Answers(0, "FAILED adds up"));
  EXPECT_THAT(Ask("doctor last --task fine"), Answers(1));
}

TEST_F(LanguagesTest, ElidedCallsAreCountedAndLeaveAnEmptyAnswerUndecided) {
  Record("python")
      .Meta("trace_truncated", "true")
      .Meta("trace_limits", R"({"hit":"max_calls","max_calls":1,"calls_elided":9})")
      .Meta("elisions",
            R"([{"file":"/p/pkg/unit.src","qualname":"f","firstlineno":1,"elided":9,"kept":1}])")
      .Call("f")
      .Return();
  EXPECT_THAT(Ask("info last"),
              Says(0, "TRUNCATED: 9 call(s)", "cap: max_calls=1", "10x unit.src:f  (1 stored)"));
  for (const char* question : {"grep last g", "exceptions last", "failures last", "doctor"}) {
    EXPECT_THAT(Ask(question), Answers(3)) << question;
  }
}

TEST_F(LanguagesTest, InfoAndRunsShowEachLanguagesKeysAndARerun) {
  Record("rust")
      .Meta("skipped", R"([{"file":"a.rs","line":4,"qualname":"q","reason":"const"}])")
      .Meta("partial", "[]")
      .Meta("units_refused", R"({"refused":false,"at":null})")
      .Meta("records_dropped", R"({"2":3})")
      .Meta("seq_gaps", "1")
      .Meta("focus", "[]")
      .Meta("focus_counts", R"([{"code_id":1,"statements":9,"stored":4}])")
      .Meta("node", R"("v1")")
      .Meta("refocus_of", R"("first")")
      .Meta("refocus_verdict", R"("MATCH")")
      .Meta("refocus_licence", R"("withheld")")
      .Meta("refocus_licence_reasons", R"(["a.rs changed"])")
      .Call("q")
      .Return();
  EXPECT_THAT(Ask("info last"), AllOf(Says(0, "skipped: 1\n  a.rs:4 qualname=q reason=const\n",
                                           "partial: 0\n", "dropped writes: >=4 ", "focus: none",
                                           "unit.src:q: 9 statement(s) completed, 4 stored",
                                           "refocus-of: first  verdict: MATCH  licence: "
                                           "withheld\nlicence withheld: a.rs changed\n"),
                                      Lacks("REFUSED"), Lacks("node")));
  Record("typescript", 4, kOtherRun)
      .Meta("invocation", R"("inv")")
      .Meta("harness", R"("node-test")")
      .Meta("harness_args", R"(["t/"])")
      .Meta("harness_exit", R"({"status":null,"signal":"SIGTERM","basis":"waited"})")
      .Meta("test_files", R"(["a","b"])")
      .Meta("exit_status", "null")
      .Meta("exit_status_basis", R"("unwitnessed")")
      .Meta("refocus_of", R"("first")");
  EXPECT_THAT(Ask("runs"),
              Says(0,
                   "[refocus-of:first,verdict:MATCH(withheld:1,see-info)]\n"
                   "invocation inv: node-test t/  exit:signal SIGTERM (waited)\n",
                   "exit:unwitnessed  events:0  files: 2  [refocus-of:first,verdict:UNVERIFIED]"));
}

TEST_F(LanguagesTest, EachFormatMustHaveWhatItAdded) {
  const auto ask_after = [&](int format, const char* sql) {
    Record("python", format);
    Tamper(sql);
    return Ask("info last");
  };
  EXPECT_THAT(ask_after(1, "SELECT 1"), Answers(0));
  EXPECT_THAT(ask_after(1, "DROP TABLE output"), Refuses("no such table: output"));
  EXPECT_THAT(ask_after(2, "DROP TABLE tasks"), Refuses("no such table: tasks"));
  EXPECT_THAT(ask_after(3, "ALTER TABLE frames DROP kind"), Refuses("no such column: frames.kind"));
  EXPECT_THAT(ask_after(4, "DROP TABLE task_fingerprints"),
              Refuses("no such table: task_fingerprints"));
}

}  // namespace
}  // namespace sensorium::test
