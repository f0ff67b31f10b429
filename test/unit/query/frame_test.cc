#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using FrameTest = QueryTest;
using trace::EventKind;

TEST_F(FrameTest, ShowsOneActivationInFull) {
  RecordSuite();
  EXPECT_THAT(Ask("frame last f5"), Answers(0, R"(
f5 main.cpp:late  [e8..e13]  thread 1  task t2: Late.Fails  depth 1  closed: return
defined: /src/main.cpp:40
caller: f1 main
duration: 5us
args: (none)
timeline: not captured; record its lines with: cd /src/build && cmake-sensorium test --focus late --case Late.Fails -R '^app$'
at a failure (assertion) at L31: then=31
return: void
children:
  f7 e11 mix(n=3) -> 4
)"));
}

TEST_F(FrameTest, TimelineInterleavesLinesAndSuspensions) {
  TraceBuilder trace = NewTrace();
  trace.Call("brew", "", "coroutine");
  trace.Note(EventKind::kLine, 3, R"({"deltas":{"x":{"k":"num","v":1}},"unbound":["i","j"]})");
  trace.Note(EventKind::kYield, 4, R"({"awaiting":"Pause"})").Note(EventKind::kResume, 4, "");
  trace.Unwind(R"({"kind":"throw","type":"E","msg":"cold"})", 5).Finish();
  EXPECT_THAT(Ask("frame last 1"), AllOf(Answers(0, "closed: unwind  state: raised"), Answers(0, R"(
timeline:
  e2 LINE    brew L3  x=1  unbound:i,j
  ~ e3 YIELD   brew L4 awaiting Pause
  ~ e4 RESUME  brew L4
unwound: E('cold') at L5
children: (none)
)")));
}

TEST_F(FrameTest, NameWithoutTemplateArgumentsSelectsEveryInstance) {
  TraceBuilder trace = NewTrace();
  trace.Leaf("geo::larger<int>", 1).Leaf("geo::larger<double>", 2).Leaf("geo::larger<int>", 3);
  trace.Leaf("geo::Box<int>::size", 4).Leaf("geo::size_of", 5).Finish();
  EXPECT_THAT(Ask("frame last --fn geo::larger --nth 2"), Answers(0, "args: n=2"));
  EXPECT_THAT(Ask("frame last --fn larger --nth 3"), Answers(0, "activation 3 of 3"));
  EXPECT_THAT(Ask("frame last --fn 'geo::larger<int>' --nth 2"), Answers(0, "args: n=3"));
  EXPECT_THAT(Ask("frame last --fn Box::size"), Answers(0, "args: n=4"));
  EXPECT_THAT(Ask("frame last --fn size"), Answers(0, "args: n=4"));
  EXPECT_THAT(Ask("frame last --fn siz"), Refuses("geo::size_of, geo::Box::size"));
  EXPECT_THAT(Ask("frame last --fn larger --nth 4"), Refuses("1..3"));
  EXPECT_THAT(Ask("frame last --fn larger --nth 0"), Refuses("1..3"));
}

TEST_F(FrameTest, TaskNarrowsTheActivations) {
  RecordSuite();
  EXPECT_THAT(Ask("frame last --fn mix"), Answers(0, "activation 1 of 3 stored (503 counted)"));
  EXPECT_THAT(Ask("frame last --fn mix --task Late.Fails"), Answers(0, "args: n=3"));
  EXPECT_THAT(Ask("frame last --fn work --task Late.Fails"), Answers(0, "thread 2 (main/1)"));
  EXPECT_THAT(Ask("frame last --fn bulk --task Late.Fails"), Answers(1, "'bulk'"));
}

TEST_F(FrameTest, FunctionThatWasOnlyCountedIsUndecided) {
  NewTrace().Call("main").Gap("hot", 12).Return().Finish();
  EXPECT_THAT(Ask("frame last --fn hot"), Answers(3, "12 call(s) were counted, not stored"));
  EXPECT_THAT(Ask("frame last --fn never"), Answers(1, "'never'"));
  EXPECT_THAT(Ask("frame last f2"), Answers(1, "no frame f2"));
  EXPECT_THAT(Ask("frame last"), Refuses("--fn"));
}

TEST_F(FrameTest, ManyChildrenArePaged) {
  NewTrace().Call("main").Leaf("f", 1).Leaf("f", 2).Leaf("f", 3).Return().Finish();
  const Reply reply = Ask("frame last f1 --limit 1");
  EXPECT_THAT(reply, Answers(0, "f(n=1) -> 2\n... 2 more"));
  EXPECT_THAT(Shell(reply.Continuation()).out, testing::EndsWith("f(n=3) -> 4\n"));
}

}  // namespace
}  // namespace sensorium::test
