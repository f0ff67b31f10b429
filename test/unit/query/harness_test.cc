// `doctor` on programs whose tests no framework reports.

#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

class HarnessTest : public QueryTest {
 protected:
  // Functions start on every tenth line: main, the first test, rate, the second test, the third.
  Reply Diagnose(const std::vector<std::string>& tests, const std::string& output,
                 bool as_cases = false) const {
    std::filesystem::remove(store_.TracePath(kRun));
    TraceBuilder trace = NewTrace();
    trace.Call("main");
    for (int64_t zone = 700; const std::string& test : tests) {
      if (as_cases) trace.BeginCase(test);
      trace.Call(test).Leaf("rate", zone += 100).Return();
      if (as_cases) trace.EndCase("unknown");
    }
    trace.Return().Print(output).End("exit", "exit 1").Finish();
    return Ask("doctor");
  }

  const std::vector<std::string> tests_ = {"test_near", "test_far", "test_fails_on_junk"};
};

TEST_F(HarnessTest, SuggestsAWholeCommandFromTheRecordedNames) {
  EXPECT_THAT(
      Diagnose(tests_, "1 failed\n"),
      AllOf(Answers(0, "the failing moment may be missing"), Answers(0, "  | 1 failed\n"),
            Answers(0, "cd /src/build && cmake-sensorium test --test-fn 'test_*' -R '^app$'\n")));
  EXPECT_THAT(Diagnose({"TestNear::run", "TestFar::run"}, ""),
              Answers(0, "--test-fn 'Test*::run'"));
  EXPECT_THAT(Diagnose({"nearby", "distant"}, ""),
              Answers(0, "--test-fn nearby --test-fn distant"));
}

TEST_F(HarnessTest, OrdinaryFunctionsAreNotOfferedAsTests) {
  TraceBuilder trace = NewTrace();
  trace.Call("main");
  for (const char* name : {"check_order", "save_order", "ship_order"})
    trace.Call(name, Args("id", Num(7))).Leaf("log", 1).Return();
  trace.Return().End("exit", "exit 1").Finish();
  EXPECT_THAT(Ask("doctor"), AllOf(Answers(0, "ship_order"), Not(Answers(0, "--test-fn"))));
}

TEST_F(HarnessTest, CasesThatNothingPointsAtStillShowTheirCalls) {
  EXPECT_THAT(Diagnose(tests_, "", /*as_cases=*/true), Answers(0, "rate(n=900) -> 901"));
}

TEST_F(HarnessTest, PointsAtTheTestThatTheOutputMeans) {
  const std::pair<const char*, const char*> outputs[] = {
      {"test_near: ok\ntest_far: FAILED\ntest_fails_on_junk: ok\n", "the output names it"},
      {"Testing Far... FAIL\n", "the output names it"},
      {"/src/main.cpp(43): check failed\n", "the output names a line in it"},
      {"main.cpp:43: rate(900) == 7\n", "the output names a line in it"},
      {"running far\nerror: got 901\nrunning fails_on_junk\n", "a failure line falls near it"},
  };
  for (const bool as_cases : {false, true}) {
    for (const auto& [output, sign] : outputs) {
      const Reply reply = Diagnose(tests_, output, as_cases);
      EXPECT_THAT(reply, Answers(0, std::string("points at: test_far (") + sign + ")\n"));
      EXPECT_THAT(reply.out, AllOf(HasSubstr("rate(n=900) -> 901"), Not(HasSubstr("n=1000"))));
    }
  }
}

TEST_F(HarnessTest, LinesThatOnlyMentionFailurePointNowhere) {
  const Reply reply =
      Diagnose(tests_, "test_fails_on_junk: ok\n[pass] error is reported\n3 passed, 0 failed\n");
  EXPECT_THAT(reply.out, AllOf(HasSubstr("FAILED app: exit 1"), Not(HasSubstr("points at")),
                               Not(HasSubstr("looks like a failure"))));
}

TEST_F(HarnessTest, CaseOfUnknownVerdictIsUndecidedUnlessASignPointsAtIt) {
  Diagnose(tests_, "test_far: FAILED\n", /*as_cases=*/true);
  EXPECT_THAT(Ask("doctor --task test_far"), Answers(0, "rate(n=900)"));
  EXPECT_THAT(Ask("doctor --task test_near"),
              AllOf(Answers(3, "its verdict is unknown"), Answers(3, "rate(n=800)")));
}

TEST_F(HarnessTest, WithoutOutputACallThatReportsFailureIsTheSign) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").Call("test_one").Leaf("rate", 1).Return().Call("test_two");
  trace.Call("format", Args("value", Num(1230))).Return(Result(Str("123.0")));
  trace.Call("check_equal", Args("actual", Str("123.0")))
      .Call("add_failure", Args("why", Str("differs")))
      .Return()
      .Return();
  trace.Return().Return().End("exit", "exit 1").Finish();
  EXPECT_THAT(Ask("doctor").out, AllOf(HasSubstr(R"(f6 check_equal(actual="123.0"))"),
                                       HasSubstr("points at: test_two"),
                                       HasSubstr(R"(* f5 e7 format(value=1230) -> "123.0")")));
}

}  // namespace
}  // namespace sensorium::test
