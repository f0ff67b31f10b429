#include "query/commands/failures/failures.h"

#include <utility>

#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/activation.h"
#include "query/model/stack.h"

namespace sensorium::query {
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

template std::unique_ptr<Command> MakeCommand<FailuresRequest>();

}  // namespace sensorium::query
