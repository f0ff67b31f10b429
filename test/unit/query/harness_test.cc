// `doctor` on a process that failed though none of its cases is known to have.

#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

class HarnessTest : public QueryTest {
 protected:
  void RecordTwoCases() const {
    TraceBuilder trace = NewTrace();
    trace.Call("main");
    for (int64_t zone = 700; const char* test : {"near", "far"}) {
      trace.BeginCase(test);
      trace.Call(test).Leaf("rate", zone += 100).Return();
      trace.EndCase("unknown");
    }
    trace.Return().Print("far: FAILED\n").End("exit", "exit 1").Finish();
  }
};

TEST_F(HarnessTest, ShowsNoCallsWhenItCannotTellTheCase) {
  RecordTwoCases();
  EXPECT_THAT(Ask("doctor"), AllOf(Answers(0, "cannot tell which test case failed"),
                                   Answers(0, "  | far: FAILED\n"), Not(Answers(0, "rate("))));
}

TEST_F(HarnessTest, CaseOfUnknownVerdictIsUndecided) {
  RecordTwoCases();
  EXPECT_THAT(Ask("doctor --task near"),
              AllOf(Answers(3, "its verdict is unknown"), Answers(3, "rate(n=800)"),
                    Not(Answers(3, "n=900"))));
}

TEST_F(HarnessTest, WithoutCasesTheProcessIsTheUnit) {
  TraceBuilder trace = NewTrace();
  trace.Call("main").Leaf("rate", 800).Return().End("exit", "exit 1").Finish();
  EXPECT_THAT(Ask("doctor"),
              AllOf(Answers(0, "the failing moment may be missing"), Answers(0, "rate(n=800)")));
}

}  // namespace
}  // namespace sensorium::test
