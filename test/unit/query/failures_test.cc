#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using FailuresTest = QueryTest;

TEST_F(FailuresTest, ListsEachFailedCaseOnceAndNotTheExitThatReportsThem) {
  TraceBuilder trace = NewTrace();
  trace.BeginCase("Good").Leaf("good", 1).EndCase("passed");
  trace.BeginCase("Twice")
      .Call("twice")
      .FailAssertion("first", 7)
      .FailAssertion("second", 8)
      .Return()
      .EndCase("failed");
  trace.BeginCase("Throws").Call("throws").Call("parse").Note(trace::EventKind::kRaise, 9,
                                                              Raised(Thrown(1)));
  trace.Unwind(Thrown(1), 9).Unwind(Thrown(1), 3).FailAssertion("threw", 2).EndCase("failed");
  trace.End("exit", "exit 1").Finish();

  EXPECT_THAT(Ask("failures last"), Answers(0,
                                            "failed (2):\n  Twice  f2 twice\n    assertion at "
                                            "main.cpp:7: first\n    and 1 more on record\n"
                                            "  Throws  f3 throws\n    assertion at main.cpp:2: "
                                            "threw\n    from f4 parse at L9: Oops('bad')\n"));
  const Reply page = Ask("failures last --limit 1");
  EXPECT_THAT(page.out, Not(HasSubstr("Throws")));
  EXPECT_THAT(Shell(page.Continuation()), Answers(0, "Throws"));
}

TEST_F(FailuresTest, ProcessIsTheTestWhereThereAreNoCases) {
  NewTrace().Call("main").Call("nth").End("fatal", "SIGSEGV", 8).Finish();
  EXPECT_THAT(Ask("failures last"),
              Answers(0, "failed (1):\n  app\n    SIGSEGV at main.cpp:8\n    in f2 nth\n"));
}

TEST_F(FailuresTest, NoTestsNoFailuresAndNoVerdictAreDifferentAnswers) {
  NewTrace("a").Leaf("main", 1).Meta("ctest_test", nullptr).Finish();
  NewTrace("b").BeginCase("Good").Gap("work", 9).EndCase("passed").Finish();
  NewTrace("c").Call("main").Meta("incomplete", true).Finish();
  EXPECT_THAT(Ask("failures a"), Answers(1, "no tests were recorded"));
  EXPECT_THAT(Ask("failures b"), Answers(1, "no failures among 1 test case"));
  EXPECT_THAT(Ask("failures c"), Answers(3, "the verdict is unknown"));
}

TEST_F(FailuresTest, InvocationLeavesOutAChildThatWasMeantToDie) {
  const std::string invocation = "20300102-030400-ffffff";
  NewTrace().Call("main").End("exit", "exit 3").Meta("invocation", invocation).Finish();
  TraceBuilder child = NewTrace("20300102-030406-000002");
  child.Call("die")
      .End("fatal", "SIGABRT", 4)
      .Meta("failed", false)
      .Meta("parent_run", kRun)
      .Meta("invocation", invocation)
      .Finish();
  EXPECT_THAT(Ask("failures " + invocation),
              Answers(0, std::string("failed (1):\n  app  [in ") + kRun + "]\n    exit 3\n"));
  EXPECT_THAT(Ask("doctor 20300102-030406"), Answers(1, "ended with SIGABRT"));
}

TEST_F(FailuresTest, TreeShowsAFailedAssertionWhereItHappened) {
  TraceBuilder trace = NewTrace();
  trace.BeginCase("Sum")
      .Call("body")
      .Leaf("add", 1)
      .FailAssertion("2 != 3", 7)
      .Leaf("add", 5)
      .Return();
  trace.FailAssertion("unmet expectation", 4).EndCase("failed").Finish();
  EXPECT_THAT(
      Ask("tree last"),
      Answers(
          0,
          "    f2 e2 add(n=1) -> 2\n    [assertion FAILED at L7: 2 != 3]\n    f3 e4 add(n=5) -> 6\n"
          "  [assertion FAILED at L4: unmet expectation]\n"));
}

}  // namespace
}  // namespace sensorium::test
