#include "query/commands/why/why.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/activation.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {
namespace {

constexpr size_t kNamesListed = 20;
constexpr int64_t kMostSteps = 10000;

void Advise(Recording& recording, const Statements& statements, const trace::Event& event,
            WhyAnswer& answer) {
  const Derivation& derivation = answer.derivation;
  const WhyRequest& request = answer.request;
  answer.focus = RemedyByFocus(recording, statements, derivation.code_to_focus, std::nullopt);
  if (derivation.met_gap) {
    lang::RerecordOptions wanted = {.stored_calls = recording.meta().calls_total.value_or(0)};
    if (const trace::Task* task = recording.outline().FindTask(event.task_id))
      wanted.task = task->name;
    answer.whole_recording = recording.language().RerecordCommand(recording.meta(), wanted);
  }
  const auto is_cut = [](const WhyStep& step) { return step.unexplored > 0; };
  if (request.limit < kMostSteps && std::ranges::any_of(derivation.steps, is_cut)) {
    answer.continuation = Suggestion("why", {answer.run.reference, request.event, request.name})
                              .Flag("--limit", std::min(3 * request.limit, kMostSteps))
                              .Text();
  }
}

absl::StatusOr<WhyAnswer> Why(Recording& recording, const WhyRequest& request, int64_t event_id) {
  WhyAnswer answer;
  answer.run = recording.header();
  answer.request = request;
  answer.event_id = event_id;
  answer.refusal = recording.RefusalFor("why", trace::Capability::kLine);
  if (!answer.refusal && !lang::DialectOf(recording.language()).HasPlaces()) {
    answer.refusal =
        "`why` needs what each statement read, and only cmake-sensorium records that; nothing was "
        "checked";
  }
  if (answer.refusal) {
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  const std::optional<trace::Event> event = recording.reader().FindEvent(event_id);
  const std::optional<trace::Frame> frame =
      event ? FrameOfEvent(recording.reader(), *event) : std::nullopt;
  if (!event || !frame) {
    answer.status = ExitStatus::kNo;
    answer.not_found = absl::StrCat("no frame of this run has an event e", event_id);
    return answer;
  }
  const Statements statements(recording);
  answer.derivation = Derive(recording, statements, *frame, *event, request.name,
                             std::min(request.limit, kMostSteps));
  answer.run = recording.HeaderAt(event->thread_id, event_id);
  if (const std::optional<Absence> absence = answer.derivation.absence) {
    if (absence == Absence::kNoSuchField) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", request.name,
          "' names a field that its object does not have; see those that it has with: ",
          Suggestion("frame", {answer.run.reference, absl::StrCat("f", frame->id)}).Text()));
    }
    answer.status = ExitStatus::kNo;
    answer.not_found = absl::StrCat(
        "'", request.name,
        absence == Absence::kNullPointer ? "' goes through a null" : "' is out of range", " at e",
        event_id);
    return answer;
  }
  Advise(recording, statements, *event, answer);
  const WhyStep& first = answer.derivation.steps.front();
  if (first.kind != WhyStep::Kind::kUnknown) return answer;
  answer.status = StatusOfEmptyAnswer(!first.notes.empty());
  if (first.notes.empty()) {
    answer.not_found =
        absl::StrCat("'", request.name, "' is not in scope at e", event_id,
                     "; its frame has: ", text::ShortList(answer.derivation.names, kNamesListed));
  }
  return answer;
}

}  // namespace

Signature WhyRequest::Describe() {
  return {"why",
          "Follow a value back through the statements, arguments and results that produced it",
          {RunParameter(run),
           {"event", &event, "The event at which it has that value", "eN"},
           {"name", &name, "A variable or a part of one, such as p->items[2]; or `result`", "NAME"},
           {"--limit", &limit, "Show at most this many steps"}},
          {"sensorium why last e42 total", "sensorium why last e57 result"}};
}

absl::StatusOr<WhyAnswer> WhyRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> event_id, ParseId(event, 'e'));
  if (!Place::Parse(name)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", name, "' is not a variable or a part of one; write it as n, this->n, *out or v[3]"));
  }
  return Ask(store, run,
             [&](Recording& recording) { return Why(recording, *this, event_id.value_or(0)); });
}

template std::unique_ptr<Command> MakeCommand<WhyRequest>();

}  // namespace sensorium::query
