#include <functional>

#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using trace::EventKind;

// `parse`, called from `line`, throws.
TraceBuilder& Throw(TraceBuilder& trace, const std::string& exception, int64_t line = 20) {
  trace.Call("parse", R"({"args":{},"at":)" + std::to_string(line) + "}");
  return trace.Note(EventKind::kRaise, 9, Raised(exception)).Unwind(exception, 9);
}

TraceBuilder& ThrowAndCatch(TraceBuilder& trace, int64_t serial,
                            const std::string& handler = "ignores", bool kept = false) {
  return Throw(trace, Thrown(serial))
      .Note(EventKind::kHandled, 21, Handled(Thrown(serial), handler, kept));
}

class ExceptionsTest : public QueryTest {
 protected:
  // The answer for a run in which `load` does this, and then returns unless it has ended.
  Reply AfterLoad(const std::function<void(TraceBuilder&)>& act) const {
    std::filesystem::remove(store_.TracePath(kRun));
    TraceBuilder trace = NewTrace();
    act(trace.Call("main").Call("load"));
    trace.Finish();
    return Ask("exceptions last");
  }

  static testing::Matcher<Reply> Doubts(const std::string& reason) {
    return AllOf(Answers(0, "ambiguous (" + reason + ")"), Not(Answers(0, "SWALLOWED")));
  }
};

TEST_F(ExceptionsTest, HandlerThatIgnoresIsToldFromOneThatReads) {
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) { ThrowAndCatch(trace, 1).Return(); }),
              Answers(0,
                      "raised (1):\n  e4 RAISE   parse raise Oops('bad') L9\n"
                      "    SWALLOWED at e5 load L21 -- caught in f2, which returned normally; the "
                      "handler ignores the exception\n"
                      "dispositions: swallowed 1\n"));
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) { ThrowAndCatch(trace, 1, "reads").Return(); }),
              Doubts("passed on"));
}

TEST_F(ExceptionsTest, NoAccusationWithoutProof) {
  const std::pair<std::string, std::string> handlers[] = {{"passes", "passed on"},
                                                          {"test_framework", "test framework"},
                                                          {"unknown", "handler unknown"},
                                                          {"", "handler unknown"}};
  for (const auto& each : handlers) {
    EXPECT_THAT(
        AfterLoad([&](TraceBuilder& trace) { ThrowAndCatch(trace, 1, each.first).Return(); }),
        Doubts(each.second));
  }
  EXPECT_THAT(
      AfterLoad([](TraceBuilder& trace) { ThrowAndCatch(trace, 1, "ignores", true).Return(); }),
      Doubts("kept"));
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) { ThrowAndCatch(trace, 1); }), Doubts("no return"));
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) {
                ThrowAndCatch(trace, 1).FailAssertion("threw", 22).Return();
              }),
              Doubts("reported"));
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) { Throw(trace, Thrown(1)).Return(); }),
              Doubts("untraced catcher"));
  EXPECT_THAT(
      AfterLoad([](TraceBuilder& trace) { Throw(trace, Thrown(1)).Meta("incomplete", true); }),
      Doubts("trace stops first"));
}

TEST_F(ExceptionsTest, TestThatReadsAnExceptionIsNotAccused) {
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) {
                ThrowAndCatch(trace.BeginCase("Rejects").Call("body"), 1, "reads")
                    .Return()
                    .EndCase("passed");
              }),
              Doubts("examined"));
}

TEST_F(ExceptionsTest, LostRaisesCastDoubtOnlyWhereCallsWereLeftOut) {
  const auto losses = nlohmann::json::parse(R"([{"name":"raises_not_stored","count":6}])");
  EXPECT_THAT(AfterLoad([&](TraceBuilder& trace) {
                ThrowAndCatch(trace, 1).Gap("retry", 3).Return().Meta("losses", losses);
              }),
              AllOf(Doubts("not stored"), Answers(0, "not judged: 6 ")));
  EXPECT_THAT(AfterLoad([&](TraceBuilder& trace) {
                ThrowAndCatch(trace, 1).Return().Gap("retry", 3).Meta("losses", losses);
              }),
              Answers(0, "SWALLOWED"));
}

TEST_F(ExceptionsTest, RethrownThenPropagatedOutOfTheRoot) {
  const Reply reply = AfterLoad([](TraceBuilder& trace) {
    ThrowAndCatch(trace, 1)
        .Note(EventKind::kRaise, 22, Raised(Thrown(1)))
        .Unwind(Thrown(1), 22)
        .Unwind(Thrown(1), 5);
  });
  EXPECT_THAT(reply,
              AllOf(Answers(0, "re-raised at e6 load L22"), Answers(0, "propagated at f1 main"),
                    Answers(0, "dispositions: re-raised 1, propagated 1\n")));
}

TEST_F(ExceptionsTest, TranslationNamesBothAndTerminateIsOneUnit) {
  const std::string second = Thrown(2, "ConfigError", "no setting");
  const std::string abort = R"({"kind":"signal","type":"SIGABRT","msg":"","serial":9,"cause":2})";
  const Reply reply = AfterLoad([&](TraceBuilder& trace) {
    ThrowAndCatch(trace, 1)
        .Note(EventKind::kRaise, 22, Raised(second))
        .Note(EventKind::kRaise, 22, Raised(abort));
    trace.Unwind(abort, 22).Unwind(abort, 5).Meta("uncaught", nlohmann::json::parse(second));
  });
  EXPECT_THAT(
      reply,
      AllOf(Doubts("perhaps translated"),
            Answers(
                0, "Oops was caught; in or after the handler, e6 throws ConfigError('no setting')"),
            Answers(0, "uncaught: ConfigError('no setting')\nraised (2):"),
            Answers(0, "dispositions: uncaught 1, ambiguous 1\n")));
}

TEST_F(ExceptionsTest, OnlyWhatLeftTheClauseTranslates) {
  const auto second_throw = [this](const std::string& left_by) {
    return AfterLoad([&](TraceBuilder& trace) {
      Throw(trace, Thrown(1))
          .Note(EventKind::kHandled, 21,
                R"({"handler":"ignores","exc":)" + Thrown(1) + left_by + "}");
      Throw(trace, Thrown(2, "Other"), 25);
      trace.Note(EventKind::kHandled, 26, Handled(Thrown(2, "Other"), "reads")).Return();
    });
  };
  EXPECT_THAT(
      second_throw(R"(,"left_by":2)"),
      Answers(0, "(translated) at e5 load L21 -- Oops was caught; in its place e7 throws Other"));
  EXPECT_THAT(second_throw(R"(,"left_by":1)"), Answers(0, "(not stored) at e5"));
  EXPECT_THAT(second_throw(R"(,"left_by":3)"), Answers(0, "whose raise was not stored"));
  EXPECT_THAT(second_throw(""), Answers(0, "dispositions: swallowed 1, ambiguous 1\n"));
}

TEST_F(ExceptionsTest, MacroInATestThatExpectsAThrowIsNotAccused) {
  const auto catch_in = [this](const std::string& function, int64_t call_line) {
    return AfterLoad([&](TraceBuilder& trace) {
      Throw(trace.Call(function), Thrown(1), call_line)
          .Note(EventKind::kHandled, 21, Handled(Thrown(1), "ignores"))
          .Return();
    });
  };
  EXPECT_THAT(catch_in("ValueTest::run", 21), Doubts("provoked"));
  EXPECT_THAT(catch_in("ValueTest::run", 20), Answers(0, "SWALLOWED"));
  EXPECT_THAT(catch_in("load_latest", 21), Answers(0, "SWALLOWED"));
}

TEST_F(ExceptionsTest, MainThatReadsItAndFailsIsNotAccused) {
  for (const int status : {0, 1}) {
    TraceBuilder trace = NewTrace("status" + std::to_string(status));
    ThrowAndCatch(trace.Call("main"), 1, "reads").Return(Result(Num(status))).Finish();
  }
  EXPECT_THAT(Ask("exceptions status0"), Doubts("passed on"));
  EXPECT_THAT(Ask("exceptions status1"), Doubts("reported"));
}

TEST_F(ExceptionsTest, ErrorValueIsFollowedToTheCallerThatDiscardsIt) {
  const auto save = [this](bool discarded) {
    return AfterLoad([&](TraceBuilder& trace) {
      trace.Call("save", R"({"args":{},"at":31})")
          .Call("write")
          .ReturnError("error_code{generic:28}", false);
      trace.ReturnError("error_code{generic:28}", discarded).Return();
    });
  };
  EXPECT_THAT(save(true), Answers(0,
                                  "raised (1):\n  e5 RETURN  write -> error_code{generic:28}\n"
                                  "    hops: returned by f3 save\n    SWALLOWED at f2 load L31"));
  EXPECT_THAT(save(false), Doubts("checked"));
}

TEST_F(ExceptionsTest, DifferentErrorFromTheCallerIsItsOwnUnit) {
  EXPECT_THAT(AfterLoad([](TraceBuilder& trace) {
                trace.Call("write").ReturnError("full", false).ReturnError("failed", true);
              }),
              Answers(0, "dispositions: swallowed 1, ambiguous 1\n"));
}

TEST_F(ExceptionsTest, ShapesAreGroupedAndPagedWhileTheTallyIsWhole) {
  const Reply all = AfterLoad([](TraceBuilder& trace) {
    for (int serial = 1; serial <= 10; ++serial) ThrowAndCatch(trace, serial);
    ThrowAndCatch(trace, 11, "passes").Return();
  });
  EXPECT_THAT(all, Answers(0, "[×10: e4, e7, e10, e13, e16, e19, e22, e25, … +2]"));
  const Reply page = Ask("exceptions last --limit 1 --after e4");
  EXPECT_THAT(page, AllOf(Answers(0, "raised (10): --after skipped 1"),
                          Answers(0, "swallowed 9, ambiguous 1\n... 1 more")));
  EXPECT_THAT(Shell(page.Continuation()), AllOf(Answers(0, "passed on"), Answers(0, "[×9: e7")));
}

TEST_F(ExceptionsTest, EmptyAnswerIsFirmOnlyInAWholeScope) {
  RecordSuite();
  EXPECT_THAT(Ask("exceptions last"), Answers(3, "no exceptions recorded"));
  EXPECT_THAT(Ask("exceptions last --task Late.Fails"), Answers(1, "no exceptions recorded"));
  EXPECT_THAT(Ask("exceptions last --task Nobody"), Refuses("Nobody"));
}

TEST_F(ExceptionsTest, InvocationMergesShapesOverItsProcesses) {
  for (const char* run : {kRun, "20300102-030406-000002"}) {
    TraceBuilder trace = NewTrace(run);
    ThrowAndCatch(trace.Call("load"), 1)
        .Return()
        .Meta("invocation", "20300102-030400-ffffff")
        .Finish();
  }
  EXPECT_THAT(Ask("exceptions 20300102-030400"),
              AllOf(Answers(0, std::string("[×2 over 2 processes: first e3 in ") + kRun + ", +1]"),
                    Answers(0, "swallowed 2\n")));
  EXPECT_THAT(Ask("exceptions 20300102-030400 --after e1"), Refuses("--after"));
}

}  // namespace
}  // namespace sensorium::test
