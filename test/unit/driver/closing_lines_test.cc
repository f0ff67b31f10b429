#include "tools/cmake-sensorium/commands/closing_lines.h"

#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

convert::TraceSummary Trace(const std::string& id, bool failed) {
  convert::TraceSummary trace;
  trace.run_id = id;
  trace.program = "app";
  trace.failed = failed;
  trace.failure = failed ? "exit 1" : "";
  trace.calls = 600000;
  trace.events = 20;
  trace.bytes = 4096;
  return trace;
}

TEST(ClosingLines, NameTheFailureAndTheCommandToAsk) {
  convert::ConversionReport report{{Trace("a", false), Trace("b", true)}, {}};
  report.traces[1].failed_cases = {"leap years"};
  EXPECT_THAT(ClosingLines(report),
              ElementsAre("2 traces: 1,200,000 calls counted, 40 events stored, 8 KB",
                          "failed: b app (exit 1): leap years", "next: sensorium doctor b"));
}

TEST(ClosingLines, StayFewHoweverManyProcessesFailed) {
  convert::ConversionReport report;
  for (int i = 0; i < 500; ++i) {
    report.traces.push_back(Trace(std::to_string(i), true));
    report.traces.back().warnings = {"cut off at " + std::to_string(i)};
  }
  const std::vector<std::string> lines = ClosingLines(report);
  EXPECT_LE(lines.size(), 20);
  EXPECT_THAT(lines, AllOf(Contains("and 490 more failures"), Contains("and 497 more warnings")));
}

TEST(ClosingLines, ATestsNameCannotDriveTheTerminal) {
  convert::ConversionReport report{{Trace("a", true)}, {}};
  report.traces[0].failed_cases = {"\x1b[2Jname"};
  EXPECT_THAT(ClosingLines(report), testing::Each(Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace sensorium::driver
