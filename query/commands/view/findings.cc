#include "query/commands/view/findings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/commands/doctor/doctor.h"
#include "query/commands/info/info.h"

namespace sensorium::picture {
namespace {

constexpr size_t kTestsExplained = 20;  // The recorder keeps little of those after them.
constexpr int64_t kBudget = 8192;
constexpr size_t kLastOutputLines = 6;

template <typename Answer>
std::vector<std::string> LinesOf(const absl::StatusOr<Answer>& answer) {
  if (!answer.ok()) return {absl::StrCat("error: ", answer.status().message())};
  return absl::StrSplit(query::ToText(*answer), '\n', absl::SkipEmpty());
}

Finding FindingOf(const absl::StatusOr<query::DoctorAnswer>& answer) {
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
    finding.suspect = found.window.test_frame_id;
  if (finding.suspect) finding.cited.push_back(*finding.suspect);
  if (found.unknown != query::Diagnosis::Unknown::kNothing) {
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
  const auto consult = [&](const std::optional<std::string>& task) {
    return query::DoctorRequest{run, task, kBudget}.Run(store);
  };
  Findings findings;
  findings.info = LinesOf(query::InfoRequest{run}.Run(store));
  const absl::StatusOr<query::DoctorAnswer> whole = consult(std::nullopt);
  findings.first = FailureExplained(whole, failures);
  if (!findings.first) {
    findings.doctor = LinesOf(whole);
    findings.verdict = whole.ok() ? whole->finding : findings.doctor.front();
    findings.is_in_doubt = !whole.ok() || whole->status != query::ExitStatus::kNo;
    return findings;
  }
  findings.of_failure[*findings.first] = FindingOf(whole);
  for (size_t index = 0; index < failures.size(); ++index) {
    const ListedFailure& listed = failures[index];
    if (findings.of_failure.size() > kTestsExplained) break;
    if (!listed.is_chief || !listed.failure.task_id || index == findings.first) continue;
    const auto answer = consult(absl::StrCat("t", *listed.failure.task_id));
    if (FailureExplained(answer, failures) == index) findings.of_failure[index] = FindingOf(answer);
  }
  return findings;
}

}  // namespace sensorium::picture
