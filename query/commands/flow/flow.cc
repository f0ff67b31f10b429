#include "query/commands/flow/flow.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"

namespace sensorium::query {
namespace {

absl::StatusOr<FlowAnswer> Flow(Recording& recording, const FlowRequest& request, int64_t after) {
  FlowAnswer answer;
  answer.run = recording.header();
  answer.request = request;
  answer.refusal = request.value
                       ? recording.RefusalFor("flow --value", trace::Capability::kLine)
                       : recording.RefusalFor("flow --object", trace::Capability::kObjectIdentity);
  if (answer.refusal) {
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request.task, std::nullopt));
  answer.run = scope.Header();

  std::unique_ptr<SightingMatcher> matcher;
  if (request.value) {
    matcher = MatchValue(lang::DialectOf(recording.language()), *request.value);
  } else {
    SENSORIUM_ASSIGN(const ObjectOrigin origin,
                     FindObject(recording, scope, request.object.value_or("")));
    answer.origin = origin;
    if (!origin.object) {
      answer.status = StatusOfEmptyAnswer(origin.shortfall.has_value());
      return answer;
    }
    matcher = MatchObject(recording, *origin.object, after);
  }
  Sightings sightings = FindSightings(recording, scope, *matcher, after, request.limit);
  answer.subject = matcher->Describe();
  answer.continuity = matcher->Conclude(sightings.rows);
  answer.has_line_events = recording.CountEvents(trace::EventKind::kLine) > 0;
  answer.shortfall = scope.FindShortfall(sightings.partial_rows);
  answer.line_gaps = Statements(recording).GapsOf(scope.CalledCode(), scope.task_name());
  if (sightings.events == 0) {
    const auto could_match = [&](const UnseenContents& unseen, const trace::Event& /*event*/) {
      return matcher->CouldBeIn(unseen);
    };
    if (!answer.shortfall)
      answer.shortfall = FindUnseenValue(recording, scope, {.after = after}, could_match);
    answer.status = StatusOfEmptyAnswer(answer.shortfall || answer.line_gaps.Any());
  } else if (sightings.events > request.limit) {
    answer.continuation = Suggestion("flow", {answer.run.reference})
                              .Flag("--value", request.value)
                              .Flag("--object", request.object)
                              .Flag("--task", request.task)
                              .Flag("--limit", request.limit, FlowRequest::kDefaultLimit)
                              .Flag("--after", absl::StrCat("e", sightings.rows.back().event.id))
                              .Text();
  }
  answer.sightings = std::move(sightings);
  return answer;
}

}  // namespace

Signature FlowRequest::Describe() {
  return {
      "flow",
      "List where a value, or one object, was seen",
      {RunParameter(run),
       {"--value", &value, "A number, true, false, null or text; quotes make it text", "LITERAL"},
       {"--object", &object,
        "eN:name, or qualname:name for its first call; `return` names the result", "SPEC"},
       TaskParameter(task),
       {"--after", &after, "Only events after this one", "eN"},
       {"--limit", &limit, "Show at most this many rows"}},
      {"sensorium flow last --value 1800", "sensorium flow last --object e12:this"}};
}

absl::StatusOr<FlowAnswer> FlowRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  if (value.has_value() == object.has_value()) {
    return absl::InvalidArgumentError("give one of --value LITERAL and --object SPEC");
  }
  return Ask(store, run,
             [&](Recording& recording) { return Flow(recording, *this, after_id.value_or(0)); });
}

template std::unique_ptr<Command> MakeCommand<FlowRequest>();

}  // namespace sensorium::query
