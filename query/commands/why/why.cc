#include "query/commands/why/why.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/activation.h"
#include "query/model/language/dialect.h"
#include "query/model/state/frame_state.h"

namespace sensorium::query {
namespace {

constexpr size_t kNamesListed = 20;
constexpr int64_t kMostSteps = 10000;

void Advise(Recording& recording, const Statements& statements, const trace::Event& event,
            WhyAnswer& answer) {
  const Derivation& derivation = answer.derivation;
  const WhyRequest& request = answer.request;
  std::set<int64_t> code_to_focus;
  for (const DerivedStep& step : derivation.steps)
    code_to_focus.insert(step.code_to_focus.begin(), step.code_to_focus.end());
  answer.focus = RemedyByFocus(recording, statements, code_to_focus, std::nullopt);
  if (std::ranges::any_of(derivation.steps, &DerivedStep::meets_gap)) {
    lang::RerecordOptions wanted = {.stored_calls = recording.meta().calls_total.value_or(0)};
    if (const trace::Task* task = recording.outline().FindTask(event.task_id))
      wanted.task = task->name;
    answer.whole_recording = recording.language().RerecordCommand(recording.meta(), wanted);
  }
  const auto is_cut = [](const DerivedStep& step) {
    return step.unexplored > 0 || step.repeats > 0;
  };
  if (request.limit < kMostSteps && std::ranges::any_of(derivation.steps, is_cut)) {
    std::vector<std::string> words = {answer.run.reference, absl::StrCat("e", event.id)};
    if (request.name) words.push_back(*request.name);
    answer.continuation =
        Suggestion("why", words).Flag("--limit", std::min(3 * request.limit, kMostSteps)).Text();
  }
}

// Whether any recorded statement or the frame has a variable of that name, or a member.
bool IsNamedAnywhere(const Statements& statements, const Derivation& derivation,
                     const std::string& name) {
  const std::string_view root = Place::RootOf(name);
  const auto starts_so = [&](std::string_view place) {
    constexpr std::string_view kMember = "this->";
    if (root != "this" && place.starts_with(kMember)) place.remove_prefix(kMember.size());
    return IsNameOf(root, Place::RootOf(place));
  };
  return root == "result" || std::ranges::any_of(derivation.names, starts_so) ||
         std::ranges::any_of(statements.all() | std::views::values, [&](const auto& statement) {
           return std::ranges::any_of(statement.reads, starts_so) ||
                  std::ranges::any_of(statement.writes, starts_so, &SourceStatement::Write::place);
         });
}

absl::StatusOr<std::string> NameGivenBy(const trace::Event& event) {
  const trace::Payload& row = event.payload;
  if (row.result) return "result";
  if (row.deltas.size() == 1 && Place::Parse(row.deltas.front().name))
    return row.deltas.front().name;
  return absl::InvalidArgumentError(absl::StrCat(
      "e", event.id, " has no one value of its own; give a name too, as in `why last e42 total`"));
}

absl::StatusOr<WhyAnswer> Why(Recording& recording, const WhyRequest& request, int64_t event_id,
                              std::string name) {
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
  if (name.empty() && !event->payload.condition_text) {
    SENSORIUM_ASSIGN(name, NameGivenBy(*event));
    answer.request.name = name;
  }
  const Statements statements(recording);
  answer.derivation =
      Derive(recording, statements, *frame, *event, name, std::min(request.limit, kMostSteps));
  answer.run = recording.HeaderAt(event->thread_id, event_id);
  if (const std::optional<Absence> absence = answer.derivation.absence) {
    if (absence == Absence::kNoSuchField) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", name, "' names a field that its object does not have; see those that it has with: ",
          Suggestion("frame", {answer.run.reference, absl::StrCat("f", frame->id)}).Text()));
    }
    answer.status = ExitStatus::kNo;
    answer.not_found = absl::StrCat(
        "'", name, absence == Absence::kNullPointer ? "' goes through a null" : "' is out of range",
        " at e", event_id);
    return answer;
  }
  Advise(recording, statements, *event, answer);
  const DerivedStep& first = answer.derivation.steps.front();
  if (first.kind != ValueStep::Kind::kUnknown) return answer;
  answer.status = StatusOfEmptyAnswer(!first.notes.empty());
  if (!first.notes.empty()) return answer;
  const std::string in_frame =
      absl::StrCat("; the frame of e", event_id,
                   " has: ", text::ShortList(answer.derivation.names, kNamesListed));
  if (!IsNamedAnywhere(statements, answer.derivation, name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("no recorded statement names '", name, "'", in_frame));
  }
  answer.not_found = absl::StrCat("'", name, "' is not in scope at e", event_id, in_frame);
  return answer;
}

}  // namespace

Signature WhyRequest::Describe() {
  return {"why",
          "Follow a value back to what produced it, or say why a line ran or did not",
          {RunParameter(run),
           {"event", &event, "The event at which it has that value", "eN"},
           {"name", &name,
            "A variable or a part of one, such as p->items[2]; or `result`. By default, what the "
            "event wrote, returned or decided",
            "NAME"},
           {"--line", &line, "In place of those two: show the conditions that decided this line",
            "FILE:LINE"},
           TaskParameter(task),
           {"--limit", &limit, "Show at most this many steps"}},
          {"sensorium why last e42 total", "sensorium why last e57 result",
           "sensorium why last --line cart.cpp:14 --task Cart.Empty"}};
}

absl::StatusOr<WhyAnswer> WhyRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  if (const std::string place = line.value_or(""); line && !event) {
    return Ask(store, run,
               [&](Recording& recording) { return WhyLine(store, recording, *this, place); });
  }
  if (!event || line || task) {
    return absl::InvalidArgumentError(
        "give either an event and a name, as in `why last e42 total`, or --line FILE:LINE with or "
        "without --task");
  }
  const std::string spelling = name.value_or("");
  SENSORIUM_ASSIGN(const std::optional<int64_t> event_id, ParseId(event, 'e'));
  if (name && !Place::Parse(spelling)) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", spelling,
                     "' is not a variable or a part of one; write it as n, this->n, *out or v[3]"));
  }
  return Ask(store, run, [&](Recording& recording) {
    return Why(recording, *this, event_id.value_or(0), spelling);
  });
}

template std::unique_ptr<Command> MakeCommand<WhyRequest>();

}  // namespace sensorium::query
