#include "query/commands/view/findings.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/commands/doctor/doctor.h"
#include "query/commands/info/info.h"
#include "query/format/failure_words.h"
#include "query/model/language/value_text.h"
#include "query/model/live/process_state.h"
#include "query/model/thread_waits.h"

namespace sensorium::picture {
namespace {

// The recorder keeps little of the tests after the first twenty.
constexpr size_t kFailuresExplained = 40;
constexpr size_t kMostThreads = 1000;
constexpr int64_t kBudget = 8192;
constexpr size_t kLastOutputLines = 6;

template <typename Answer>
std::vector<std::string> LinesOf(const absl::StatusOr<Answer>& answer) {
  if (!answer.ok()) return {absl::StrCat("error: ", answer.status().message())};
  return absl::StrSplit(query::ToText(*answer), '\n', absl::SkipEmpty());
}

void AddSuspects(const query::DoctorAnswer& answer, Finding& finding) {
  for (const query::ShownSuspect& shown :
       answer.suspects | std::views::take(query::kSuspectsInText)) {
    MarkedLine& marked =
        finding.suspects.emplace_back(MarkedLine{std::nullopt, shown.cure_event, shown.suspect.file,
                                                 shown.suspect.line, shown.suspect.evidence});
    if (shown.experiment) marked.words.insert(marked.words.begin(), *shown.experiment);
    if (shown.call) marked.frame_id = finding.cited.emplace_back(shown.call->frame.id);
  }
  for (const query::PathStep& step : answer.value_path.steps) {
    if (step.event && step.event->frame_id) finding.cited.push_back(*step.event->frame_id);
  }
}

// The one that failed comes first.
void AddThreads(query::Recording& recording, const trace::Failure& failure, Finding& finding) {
  std::map<int64_t, trace::Failure> places = query::PlacesOfThreads(recording);
  for (const trace::Failure& other : recording.outline().failures()) {
    if (other.kind == failure.kind) places[other.thread_id] = other;
  }
  if (places.size() < 2) return;
  for (const auto& [thread_id, place] : places) {
    const std::vector<query::StackFrame> stack = query::StackAt(recording, place);
    const bool has_failed = thread_id == failure.thread_id;
    if (stack.empty() || (finding.threads.size() >= kMostThreads && !has_failed)) continue;
    const query::StackFrame& frame = stack.front();
    finding.cited.push_back(frame.activation.frame.id);
    const std::optional<std::string> wait = query::WaitOf(recording, thread_id);
    finding.threads.insert(
        has_failed ? finding.threads.begin() : finding.threads.end(),
        text::Printable(absl::StrCat(
            "  f", frame.activation.frame.id, " ", recording.outline().ThreadOf(thread_id).name,
            " in ", frame.activation.qualname, " at ", frame.file,
            query::LineAfterFile(frame.line, /*is_only_last=*/false), wait ? " " + *wait : "")));
  }
}

Finding FindingOf(query::Recording& recording, const absl::StatusOr<query::DoctorAnswer>& answer) {
  Finding finding = {LinesOf(answer)};
  if (!answer.ok() || !answer->diagnosis) return finding;
  const query::Diagnosis& found = *answer->diagnosis;
  for (const query::StackFrame& frame : found.stack)
    finding.cited.push_back(frame.activation.frame.id);
  for (const auto* calls : {&found.lead_up.direct, &found.lead_up.deeper, &found.lead_up.running}) {
    for (const query::EarlierCall& call : *calls) {
      finding.cited.push_back(call.activation.frame.id);
      if (call.holds_clue) finding.clues.push_back(call.activation.frame.id);
    }
  }
  // With no frame at the failure, the case as a whole is where to look.
  if (found.test.task && !found.test.failure.frame_id && !answer->cases_inferred_from.empty())
    finding.test_frame = found.window.test_frame_id;
  if (finding.test_frame) finding.cited.push_back(*finding.test_frame);
  AddSuspects(*answer, finding);
  if (found.raise && found.stack_is_of_raise && !found.stack.empty()) {
    const query::StackFrame& frame = found.stack.front();
    std::string thrown;
    query::AppendException(recording.language(),
                           found.raise->origin.payload.exception.value_or(trace::Exception()),
                           thrown);
    finding.thrown = {frame.activation.frame.id,
                      found.raise->origin.id,
                      frame.file,
                      frame.line.value_or(0),
                      {thrown}};
  }
  using Ending = trace::Failure::Kind;
  const Ending kind = found.test.failure.kind;
  if (kind == Ending::kFatal || kind == Ending::kKilled)
    AddThreads(recording, found.test.failure, finding);
  if (!found.sanitizer_report.empty()) {
    finding.output = {found.sanitizer_report.front()};
  } else if (found.unknown != query::Diagnosis::Unknown::kNothing || kind == Ending::kFatal) {
    finding.output.assign(
        found.last_output.end() -
            static_cast<ptrdiff_t>(std::min(found.last_output.size(), kLastOutputLines)),
        found.last_output.end());
  }
  return finding;
}

std::optional<size_t> FailureExplained(const absl::StatusOr<query::DoctorAnswer>& answer,
                                       const std::vector<ListedFailure>& failures) {
  if (!answer.ok() || !answer->diagnosis) return std::nullopt;
  const trace::Failure& explained = answer->diagnosis->test.failure;
  const auto found = std::ranges::find_if(failures, [&](const ListedFailure& listed) {
    return listed.failure.id == explained.id && listed.failure.task_id == explained.task_id &&
           listed.failure.after_event_id == explained.after_event_id;
  });
  return found == failures.end() ? std::nullopt : std::optional<size_t>(found - failures.begin());
}

}  // namespace

Findings Findings::Of(const trace::Store& store, query::Recording& recording,
                      const std::vector<ListedFailure>& failures) {
  const std::string& run = recording.header().reference;
  const auto consult = [&](const std::optional<std::string>& task, trace::OptionalInt failure_id) {
    return query::DoctorRequest{
        .run = run, .task = task, .budget = kBudget, .failure_id = failure_id}
        .Run(store);
  };
  Findings findings;
  findings.info = LinesOf(query::InfoRequest{run}.Run(store));
  const absl::StatusOr<query::DoctorAnswer> whole = consult(std::nullopt, std::nullopt);
  findings.first = FailureExplained(whole, failures);
  if (!findings.first) {
    findings.doctor = LinesOf(whole);
    findings.verdict = whole.ok() ? whole->finding : findings.doctor.front();
    findings.is_in_doubt = !whole.ok() || whole->status != query::ExitStatus::kNo;
    return findings;
  }
  const size_t explained = *findings.first;
  findings.of_failure[explained] = FindingOf(recording, whole);
  // Each test's chief failure comes before any test's second.
  for (const bool is_chief : {true, false}) {
    for (size_t index = 0; index < failures.size(); ++index) {
      const trace::Failure& failure = failures[index].failure;
      if (failures[index].is_chief != is_chief || !failures[index].test || index == explained ||
          (!is_chief && failure.kind != trace::Failure::Kind::kAssertion) ||
          findings.of_failure.size() == kFailuresExplained)
        continue;
      const auto answer = consult(
          failure.task_id ? std::optional(absl::StrCat("t", *failure.task_id)) : std::nullopt,
          failure.id != 0 ? trace::OptionalInt(failure.id) : std::nullopt);
      if (FailureExplained(answer, failures) == index)
        findings.of_failure[index] = FindingOf(recording, answer);
    }
  }
  if (whole->explanation) return findings;
  const auto is_first = [&](const auto& entry) { return failures[entry.first].is_chief; };
  const auto first = std::ranges::find_if(findings.of_failure, is_first);
  if (first != findings.of_failure.end()) findings.first = first->first;
  return findings;
}

}  // namespace sensorium::picture
