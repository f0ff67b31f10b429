// `sensorium failures`: the tests that failed, and where.

#include <cstdint>
#include <optional>
#include <vector>

#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/failure_words.h"
#include "query/format/json_parts.h"
#include "query/format/rows.h"
#include "query/model/activation.h"
#include "query/model/asked_runs.h"
#include "query/model/failed_tests.h"
#include "query/model/recording.h"
#include "query/model/stack.h"

namespace sensorium::query {

struct FailureEntry {
  std::string run;
  Process process;
  FailedTest test;
  std::optional<std::string> test_frame = {};
  std::optional<std::string> deepest_frame = {};
  std::optional<lang::Raise> raise = {};
};

struct FailuresAnswer {
  ExitStatus status = ExitStatus::kYes;
  AskedRuns asked;
  int64_t test_cases = 0;
  int64_t ctest_processes = 0;
  int64_t failed = 0;
  std::optional<std::string> failed_process_command;  // Explains one that failed without a test.
  std::vector<FailureEntry> page;
  std::string continuation;
  std::string explain_command;  // For the first of them.
  std::optional<std::string> doubt;
};

struct FailuresRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<FailuresAnswer> Run(const trace::Store& store) const;

  std::string run;
  int64_t limit = kDefaultLimit;
};

namespace {

FailureEntry EntryFor(Recording& recording, FailedTest test) {
  FailureEntry entry = {recording.header().id, recording.meta(), std::move(test)};
  const trace::Failure& failure = entry.test.failure;
  entry.raise = RaiseBehind(recording, failure);
  const trace::OptionalInt deepest = entry.raise ? entry.raise->origin.frame_id : failure.frame_id;
  entry.deepest_frame = FrameLabel(recording.reader(), deepest);
  if (entry.test.frame_id)
    entry.test_frame = FrameLabel(recording.reader(), entry.test.frame_id);
  else if (entry.test.task)
    entry.test_frame = FrameLabel(recording.reader(), TestFrameAt(recording, failure));
  return entry;
}

void Collect(Recording& recording, int64_t limit, FailuresAnswer& answer) {
  answer.test_cases += CountTests(recording);
  if (!answer.failed_process_command && !recording.language().HasVerdicts() &&
      recording.meta().failed) {
    answer.failed_process_command = Suggestion("doctor", {recording.header().reference}).Text();
  }
  answer.ctest_processes += recording.meta().ctest_test ? 1 : 0;
  if (!answer.doubt) answer.doubt = DoubtAboutVerdict(recording);
  for (FailedTest& test : FindFailedTests(recording)) {
    if (++answer.failed == 1) {
      answer.explain_command =
          Suggestion("doctor", {recording.header().reference})
              .Flag("--task", test.task ? std::optional(test.task->name) : std::nullopt)
              .Text();
    }
    if (answer.failed <= limit) answer.page.push_back(EntryFor(recording, std::move(test)));
  }
}

void WriteEntry(const FailureEntry& entry, const AskedRuns& asked, AnswerText& page) {
  page.Line("  ", TestName(entry.test, entry.process),
            entry.test_frame ? "  " + *entry.test_frame : "",
            asked.invocation ? "  [in " + entry.run + "]" : "");
  if (entry.test.failure.kind == trace::Failure::Kind::kUnwound) {
    page.Line("    from ", entry.deepest_frame.value_or("?"), AtLine(entry.test.failure.line), ": ",
              entry.test.failure.text);
    return;
  }
  page.Line("    ", FailureInOneLine(entry.test.failure, entry.process));
  if (entry.raise) {
    std::string exception;
    AppendException(*asked.runs.front().language,
                    entry.raise->origin.payload.exception.value_or(trace::Exception()), exception);
    page.Line("    from ", entry.deepest_frame.value_or(entry.raise->qualname),
              AtLine(entry.raise->origin.line), ": ", exception);
  } else if (entry.deepest_frame && entry.deepest_frame != entry.test_frame) {
    page.Line("    in ", *entry.deepest_frame);
  }
  if (!entry.test.others.empty())
    page.Line("    and ", entry.test.others.size(), " more on record");
}

void WriteEmpty(const FailuresAnswer& answer, AnswerText& page) {
  if (answer.doubt) {
    page.Line("no failure is on record, but the verdict is unknown: ", *answer.doubt);
  } else if (answer.test_cases > 0) {
    page.Line("no failures among ", answer.test_cases, " test case(s)");
  } else if (answer.ctest_processes > 0) {
    page.Line("no failures among ", answer.ctest_processes, " process(es) that ctest ran");
  } else {
    page.Line("no tests were recorded",
              answer.failed_process_command ? "" : ", and no process failed");
  }
  if (answer.failed_process_command) {
    page.Line("the process did not end well; see: ", *answer.failed_process_command);
  }
}

}  // namespace

Signature FailuresRequest::Describe() {
  return {"failures",
          "List the tests that failed, and where",
          {RunOrInvocationParameter(run), {"--limit", &limit, "Show at most this many tests"}},
          {"sensorium failures last"}};
}

absl::StatusOr<FailuresAnswer> FailuresRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const trace::ResolvedRuns runs, trace::ResolveRunOrInvocation(store, run));
  FailuresAnswer answer;
  SENSORIUM_ASSIGN(answer.asked, VisitRuns(runs, [&](Recording& recording) {
                     Collect(recording, limit, answer);
                     return absl::OkStatus();
                   }));
  if (answer.failed == 0) {
    answer.status = StatusOfEmptyAnswer(answer.doubt.has_value());
  } else if (answer.failed > limit) {
    answer.continuation =
        Suggestion("failures", {answer.asked.reference()}).Flag("--limit", answer.failed).Text();
  }
  return answer;
}

std::string ToText(const FailuresAnswer& answer) {
  AnswerText page;
  WriteAskedRunsHeader(answer.asked, page);
  if (answer.failed == 0) {
    WriteEmpty(answer, page);
    return std::move(page).Text();
  }
  page.Line("failed (", answer.failed, "):");
  for (const FailureEntry& entry : answer.page) WriteEntry(entry, answer.asked, page);
  page.Line("next: ", answer.explain_command);
  if (const int64_t more = answer.failed - std::ssize(answer.page); more > 0) {
    page.Line("... ", more, " more; continue with: ", answer.continuation);
  }
  return std::move(page).Text();
}

static void Describe(const FailureEntry& entry, JsonObject& out) {
  out.Type("FailureEntry", "A failed test, and where it failed");
  out.Field("run", entry.run);
  out.Field("process", entry.process);
  out.Field("test", entry.test);
  out.Field("test_frame", entry.test_frame, "Its id and function");
  out.Field("deepest_frame", entry.deepest_frame);
  out.Field("raise", entry.raise);
}

void Describe(const FailuresAnswer& answer, JsonObject& out) {
  out.Type("FailuresAnswer", "The tests that failed");
  AddAskedRuns(answer.asked, out);
  out.Field("test_cases", Unless(answer.asked, answer.test_cases));
  out.Field("ctest_processes", Unless(answer.asked, answer.ctest_processes));
  out.Field("failed", Unless(answer.asked, answer.failed));
  out.Field("failures", answer.page);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Sparse("explain_command", answer.failed_process_command.value_or(answer.explain_command));
  out.Field("doubt", answer.doubt, "Why finding no failure does not show that the run passed");
}

template std::unique_ptr<Command> MakeCommand<FailuresRequest>();

}  // namespace sensorium::query
