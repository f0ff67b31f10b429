#include <sstream>

#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

class DoctorTest : public QueryTest {
 protected:
  // `encode` makes the wrong text, and a busy leaf follows it.
  void RecordWrongText(const std::string& run = kRun, const std::string& verdict = "failed") const {
    TraceBuilder trace = NewTrace(run);
    trace.BeginCase("Plain").Call("plain").Leaf("hash", 1).Return().EndCase("passed");
    trace.BeginCase("Escapes").Call("escapes").Call("pointer_to");
    if (verdict == "failed") {
      trace.Call("encode", Args("source", Str("m~n")))
          .Return(R"({"out":{"destination":)" + Str("m~1n") + "}}");
    }
    for (int n = 0; n < 400; ++n) trace.Leaf("hash", 1000 + n);
    trace.Return(Result(Str("/m~1n"))).Print("building a pointer\n");
    if (verdict == "failed") trace.FailAssertion("Expected '/m~0n'\nWas '/m~1n'", 15);
    trace.Return().EndCase(verdict).Meta("start_ts", verdict == "failed" ? 100.0 : 50.0);
    if (verdict == "failed") trace.End("exit", "exit 1");
    trace.Finish();
  }
};

TEST_F(DoctorTest, NamesTheAssertionAndTheCallThatMadeItsValue) {
  RecordWrongText();
  const Reply reply = Ask("doctor");
  EXPECT_THAT(
      reply,
      Answers(0,
              "FAILED Escapes: assertion at main.cpp:15\n  | Expected '/m~0n'\n  | Was '/m~1n'\n"));
  EXPECT_THAT(reply.out,
              AllOf(HasSubstr("f3 escapes(then=15) at main.cpp:15"),
                    HasSubstr(R"(* f5 e7 encode(source="m~n") -> void  out: destination="m~1n")"),
                    HasSubstr("hash(n=1399) -> 1400"), HasSubstr("  | building a pointer"),
                    HasSubstr("none of them called: encode ×1, pointer_to ×1"),
                    HasSubstr("hash ×400 (at most 1)"), HasSubstr("[called 400 times]"),
                    HasSubstr("held back: 397 earlier or repeated calls\n")));
}

TEST_F(DoctorTest, EverySuggestedCommandRuns) {
  RecordWrongText();
  std::istringstream lines(Ask("doctor").out);
  int commands = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  sensorium ")) continue;
    EXPECT_THAT(Shell(line), Answers(0)) << line;
    ++commands;
  }
  EXPECT_GE(commands, 2);
}

TEST_F(DoctorTest, NeverExceedsItsBudgetAndDropsTheLeastImportantFirst) {
  RecordWrongText();
  for (size_t budget = 1; budget < 1400; budget += 53) {
    const Reply reply = Ask("doctor --budget " + std::to_string(budget));
    EXPECT_EQ(reply.exit_status, 0);
    EXPECT_LE(reply.out.size(), budget);
    if (budget > 120) {
      EXPECT_THAT(reply.out, AllOf(HasSubstr("main.cpp:15"), HasSubstr("held back")));
    }
  }
  EXPECT_THAT(Ask(std::string("doctor --budget 520 ") + kRun).out,
              AllOf(HasSubstr("encode(source"), Not(HasSubstr("highlights"))));
  EXPECT_THAT(Ask("doctor --budget 0"), Refuses("--budget"));
}

TEST_F(DoctorTest, FindsTheFirstDifferenceFromAPassingRun) {
  RecordWrongText("20300101-000000-000001", "passed");
  RecordWrongText();
  EXPECT_THAT(Ask(std::string("doctor ") + kRun),
              Answers(0, "in run 20300101-000000-000001: e7 CALL encode here, e7 CALL hash there"));
}

TEST_F(DoctorTest, TellsAPassFromAnUnknownVerdict) {
  RecordWrongText();
  NewTrace("passes").Leaf("main", 1).Finish();
  NewTrace("unseen").Leaf("main", 1).Meta("exit_status_basis", "unwitnessed").Finish();
  EXPECT_THAT(Ask("doctor passes"), Answers(1, "nothing failed"));
  EXPECT_THAT(Ask("doctor unseen"), Answers(3, "the verdict is unknown"));
  EXPECT_THAT(Ask(std::string("doctor --task Plain ") + kRun),
              Answers(1, "nothing failed in Plain"));
  EXPECT_THAT(Ask(std::string("doctor --task Nobody ") + kRun), Refuses("Nobody"));
}

TEST_F(DoctorTest, SaysWhenTwoArgumentsAreOneObject) {
  const std::string node = R"({"k":"obj","type":"Node","oid":4})";
  TraceBuilder trace = NewTrace();
  trace.Call("insert", R"({"args":{"this":{"k":"obj","type":"Node","oid":3},"after":)" + node +
                           R"(,"added":)" + node + "}}");
  trace.End("fatal", "SIGSEGV", 8).Finish();
  EXPECT_THAT(Ask("doctor"), AllOf(Answers(0, "FAILED app: SIGSEGV at main.cpp:8"),
                                   Answers(0, "\n    after and added are one object\n")));
}

TEST_F(DoctorTest, FoldsDeepRecursionAndKeepsBothEnds) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").Leaf("set_up", 1);
  for (int n = 0; n < 20'000; ++n) trace.Call(n % 2 == 0 ? "even" : "odd", Args("n", Num(n)));
  trace.End("fatal", "SIGSEGV: stack overflow", 8).Finish();
  const Reply reply = Ask("doctor");
  EXPECT_THAT(reply.out,
              AllOf(HasSubstr("odd(n=19999) at main.cpp:8"), HasSubstr("... 19992 frames folded"),
                    HasSubstr("even(n=0)"), HasSubstr("f1 main()")));
  EXPECT_LT(CountOf(reply.out, "\n"), 25);
}

TEST_F(DoctorTest, NamesTheThreadThatCrashedAndSetsRunningCallsApart) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").OnThread(2).Call("work").End("fatal", "SIGSEGV", 8).Finish();
  EXPECT_THAT(Ask("doctor").out, AllOf(HasSubstr("SIGSEGV at main.cpp:8 on thread main/1\n"),
                                       HasSubstr("still running on other threads:\n  f1 e1 main()"),
                                       Not(HasSubstr("deeper down"))));
}

TEST_F(DoctorTest, ShortRunIsShownWholeAndOrdinaryOutputStarsNothing) {
  TraceBuilder trace = NewTrace();
  trace.Call("main");
  for (int n = 100; n < 105; ++n) trace.Leaf("step", n);
  trace.Print("total 105\n").Return().End("exit", "exit 1").Finish();
  EXPECT_THAT(Ask("doctor").out, AllOf(HasSubstr("step(n=100)"), HasSubstr("step(n=104)"),
                                       Not(HasSubstr("held back")), Not(HasSubstr("* f"))));
}

TEST_F(DoctorTest, KillShowsWhereEachThreadStood) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").OnThread(2).Call("wait_for", Args("lock", Num(7))).End("killed", "killed", 20);
  trace.OnThread(1).End("killed", "killed", 30).Meta("ctest_verdict", "timeout").Finish();
  const Reply reply = Ask("doctor");
  EXPECT_THAT(reply,
              AllOf(Answers(0, "INCOMPLETE"), Answers(0, "timeout; ctest killed it at main.cpp:30"),
                    Answers(0,
                            "thread main/1 at the same moment (values as at each call's entry):\n"
                            "  f2 wait_for(lock=7) at main.cpp:20")));
}

TEST_F(DoctorTest, ShowsWhatWasDroppedButNotWhatTheTestAskedFor) {
  TraceBuilder trace = NewTrace();
  trace.BeginCase("Loads").Call("loads");
  for (const int serial : {1, 2}) {
    const std::string thrown = Thrown(serial, serial == 1 ? "Wanted" : "Lost");
    trace.Call("load").Note(trace::EventKind::kRaise, 9, Raised(thrown));
    trace
        .Note(trace::EventKind::kHandled, 10,
              Handled(thrown, serial == 1 ? "test_framework" : "ignores"))
        .Return();
  }
  trace.FailAssertion("empty", 3).Return().EndCase("failed").Finish();
  EXPECT_THAT(Ask("doctor").out,
              AllOf(HasSubstr("Lost('bad')"), HasSubstr("SWALLOWED"), Not(HasSubstr("Wanted"))));
}

TEST_F(DoctorTest, WithoutARunItTakesTheNewestFailureAndListsTheRest) {
  const auto record = [this](const std::string& run, double start, const std::string& ending,
                             const nlohmann::json& parent) {
    TraceBuilder trace = NewTrace(run);
    trace.Call("work", Args("start", Num(static_cast<int64_t>(start))))
        .End("fatal", ending, 8)
        .Meta("start_ts", start);
    trace.Meta("invocation", "20300102-030400-ffffff").Meta("parent_run", parent).Finish();
  };
  record("20300102-030401-000001", 1, "SIGFPE", nullptr);
  record(kRun, 2, "SIGABRT", nullptr);
  record("20300102-030409-000003", 3, "SIGSEGV", kRun);
  const Reply reply = Ask("doctor");
  EXPECT_THAT(reply, Answers(0, std::string("run ") + kRun + "\nELSEWHERE: "));
  EXPECT_THAT(reply, Answers(0, ", /src; recorded by: cmake-sensorium test\nFAILED app: SIGABRT"));
  EXPECT_THAT(reply.out, AllOf(HasSubstr("(a child process): SIGSEGV at main.cpp:8  [in "
                                         "20300102-030409-000003]\n    f1 work(start=3)"),
                               HasSubstr("SIGFPE at main.cpp:8  [in 20300102-030401-000001]")));
  EXPECT_THAT(Ask("doctor last"), Answers(0, "FAILED app: SIGFPE"));
}

TEST_F(DoctorTest, SanitizerExcerptReachesTheProject) {
  NewTrace()
      .Call("main")
      .Print(
          "==1==ERROR: AddressSanitizer: heap-use-after-free\nfreed by thread T0 here:\n"
          "  #0 in operator delete (/src/build/app+0x1)\n  #1 in deallocate /usr/new.h:1:2\n"
          "  #2 in add /src/main.cpp:7:3\n  #3 in caller /src/main.cpp:9:3\n")
      .End("fatal", "AddressSanitizer: heap-use-after-free", 3)
      .Finish();
  EXPECT_THAT(Ask("doctor"), AllOf(Answers(0, "app+0x1)\n  | #2 in add /src/main.cpp:7:3\n"),
                                   Not(Answers(0, "#3"))));
}

TEST_F(DoctorTest, OutputCannotPoseAsAVerdict) {
  NewTrace()
      .Call("main")
      .Print("\x1b[2J\x1b[31mred\nFAILED other: \xff\n")
      .End("fatal", "SIGABRT", 3)
      .Finish();
  EXPECT_THAT(Ask("doctor"), Answers(0, "  | \\x1b[2Jred\n  | FAILED other: \\xff\n"));
}

}  // namespace
}  // namespace sensorium::test
