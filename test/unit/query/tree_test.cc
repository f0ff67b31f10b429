#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using TreeTest = QueryTest;

TEST_F(TreeTest, GroupsByTaskThenThreadWithGapsInPlace) {
  RecordSuite();
  EXPECT_THAT(Ask("tree last"), Answers(0, R"(
outside any task  (2 call(s))
  f1 e1 main() -> 1
    f8 e14 report(n=9) -> 10
task t1: Bulk.Passes  passed  (503 call(s))
  f2 e2 bulk() -> void
    f3 e3 mix(n=1) -> 2
    [gap: 500 call(s) counted, not stored]
    f4 e5 mix(n=2) -> 3
task t2: Late.Fails  FAILED  (2 call(s))
  f5 e8 late() -> void
    f7 e11 mix(n=3) -> 4
    [assertion FAILED at L31: expected 5\ngot 4]
thread main/1  started by f5 late  (1 call(s))
  f6 e9 work(n=7) -> 8
order between tasks is not causal
)"));
}

TEST_F(TreeTest, TaskShowsWhatOtherThreadsDidDuringIt) {
  RecordSuite();
  const Reply reply = Ask("tree last --case Late.Fails");
  EXPECT_THAT(reply, Answers(0, "started by f5 late  during the task  (1 call(s))\n  f6 e9 work"));
  EXPECT_THAT(reply.out, AllOf(HasSubstr(kRun), Not(HasSubstr("bulk")), Not(HasSubstr("main()"))));
  EXPECT_THAT(Ask("tree last --task fails"), Refuses("such as: Late.Fails"));
}

TEST_F(TreeTest, CaseWithNothingStoredIsItsGapAndUndecided) {
  NewTrace().Call("main").BeginCase("Big").Gap("f", 9).EndCase("passed").Return().Finish();
  EXPECT_THAT(Ask("tree last"),
              Answers(0, "main() -> void\ntask t1: Big  passed  (9 call(s))\n  [gap: 9"));
  EXPECT_THAT(Ask("tree last --task Big"), Answers(3, "--retain all --case Big"));
}

TEST_F(TreeTest, EachWayOfEndingHasItsOwnWords) {
  TraceBuilder trace = NewTrace();
  trace.Call("main");
  for (const std::string kind :
       {"longjmp", "pthread_exit", "exit", "exec", "abandoned", "unrecorded"}) {
    trace.Call("f").Unwind(R"({"kind":")" + kind + R"("})", 7);
  }
  trace.Call("f").Unwind(R"({"kind":"throw","type":"E","msg":"it's\n"})", 7);
  trace.Call("f").Unwind(R"({"kind":"throw","type":"E","msg":"","unread":["msg"]})", 7);
  trace.Call("f").Unwind(R"({"kind":"signal","type":"SIGSEGV","msg":"stack overflow"})", 7);
  trace.Call("f", R"({"args":{},"unread":["locals"],"untimed":true,"indirect":true})");
  trace.Return(R"({"value":{"k":"bool","v":true},"out":{"*n":{"k":"num","v":3}}})");
  trace.Call("g", "", "coroutine")
      .Note(trace::EventKind::kYield, 4, R"({"awaiting":"T"})")
      .Finish();
  EXPECT_THAT(Ask("tree last"), Answers(0, R"(
f1 e1 main() (open) at L99
  f2 e2 f() ~ left by longjmp at L7
  f3 e3 f() ~ left by pthread_exit at L7
  f4 e4 f() ~ left by exit at L7
  f5 e5 f() ~ left by exec at L7
  f6 e6 f() ~ abandoned (destroyed at L7)
  f7 e7 f() ~ ended; how was not recorded
  f8 e8 f() !! E('it\'s\n')
  f9 e9 f() !! E(<unread>)
  f10 e10 f() !! SIGSEGV('stack overflow')
  f11 e11 f() <unread: locals> -> true  out: *n=3  [untimed]  [indirect]
  f12 e13 g() [coroutine] ~ suspended at L4 at end of recording
)"));
}

TEST_F(TreeTest, CutCountsHiddenSubtreesAndContinuesAtTheFirst) {
  NewTrace()
      .Call("main")
      .Call("a")
      .Leaf("b", 1)
      .Leaf("b", 2)
      .Return()
      .Leaf("c", 3)
      .Return()
      .Finish();
  const Reply shallow = Ask("tree last --depth 1");
  EXPECT_THAT(shallow, Answers(0, "c(n=3) -> 4\n... 2 subtree(s) beyond --depth 1 or --limit 200"));
  EXPECT_THAT(Shell(shallow.Continuation()), Answers(0, "\nf3 e3 b(n=1) -> 2\n"));
  EXPECT_THAT(Ask("tree last --limit 3"), Answers(0, "b(n=1) -> 2\n... 2 subtree(s)"));
  EXPECT_EQ(Ask("tree last --limit 5").Continuation(), "");
}

TEST_F(TreeTest, FailingTaskAmongAThousandIsShownWithinTheBudget) {
  TraceBuilder trace = NewTrace();
  trace.Call("main");
  for (int i = 0; i < 500; ++i) trace.Leaf("register_case", i);
  for (int i = 0; i < 1000; ++i) {
    trace.BeginCase("Case." + std::to_string(i)).Call("body");
    for (int call = 0; call < 20; ++call) trace.Leaf(i == 900 ? "culprit" : "step", call);
    trace.Return().EndCase(i == 900 ? "failed" : "passed");
  }
  trace.Return().Finish();
  const Reply reply = Ask("tree last");
  EXPECT_THAT(reply, Answers(0, "Case.900  FAILED"));
  EXPECT_EQ(CountOf(reply.out, "culprit("), 20);
  EXPECT_THAT(reply.out,
              AllOf(HasSubstr("main()"), HasSubstr("step("), HasSubstr("961 more task(s)")));
  EXPECT_LE(CountOf(reply.out, "\n"), 206);
}

TEST_F(TreeTest, LongRunsOfCallsShownElsewhereHideNothingAfterThem) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").BeginCase("Wide");
  for (int i = 0; i < 2500; ++i) trace.Leaf("in_case", i);
  trace.EndCase("passed");
  for (int i = 0; i < 2500; ++i) trace.Leaf("after_case", i);
  trace.Return().Leaf("after_main", 0).Finish();
  const std::string out = Ask("tree last --limit 9999").out;
  EXPECT_EQ(CountOf(out, "in_case("), 2500);
  EXPECT_EQ(CountOf(out, "after_case("), 2500);
  EXPECT_EQ(CountOf(out, "after_main("), 1);
}

TEST_F(TreeTest, AroundShowsAncestorsThenTheSubtreeAndWinsOverRoot) {
  RecordSuite();
  EXPECT_THAT(Ask("tree last --around e12 --root f2"),
              Answers(0, "f1 e1 main() -> 1\n  f5 e8 late() -> void\n    f7 e11 mix(n=3) -> 4"));
  EXPECT_THAT(Ask("tree last --around 11"), Answers(0, "    f7 e11 mix"));
  EXPECT_THAT(Ask("tree last --around e999"), Answers(1, "no frame contains e999"));
  EXPECT_THAT(Ask("tree last --root f99"), Answers(1, "no frame f99"));
  EXPECT_THAT(Ask("tree last --root f2 --task Late.Fails"), Answers(1, "no frame f2 in task"));
}

TEST_F(TreeTest, VeryDeepStackNeedsNeitherRecursionNorAFlood) {
  constexpr int kDepth = 100'000;
  TraceBuilder trace = NewTrace();
  for (int i = 0; i < kDepth; ++i) trace.Call("down");
  trace.Finish();
  EXPECT_THAT(Shell("ulimit -s 512; sensorium tree last --depth 999999 --limit 999999 | tail -1"),
              Answers(0, "[level 99999] f100000 e100000 down() (open)"));
  const Reply around = Ask("tree last --around e100000");
  EXPECT_THAT(around, Answers(0, "... 99800 outer caller(s)"));
  EXPECT_EQ(CountOf(around.out, "down()"), 200);
}

TEST_F(TreeTest, NoFramesFollowsTheEmptyRule) {
  NewTrace("whole").Finish();
  NewTrace("cut").Meta("incomplete", true).Finish();
  EXPECT_THAT(Ask("tree whole"), Answers(1, "no frames recorded"));
  EXPECT_THAT(Ask("tree cut"), Answers(3, "INCOMPLETE:"));
}

}  // namespace
}  // namespace sensorium::test
