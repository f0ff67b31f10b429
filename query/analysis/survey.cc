#include "query/analysis/survey.h"

#include "absl/strings/str_cat.h"

namespace sensorium::query {

std::optional<std::string> RefusalToExplain(Recording& recording) {
  if (recording.language().HasFailureRules() && recording.reader().has_cpp_tables())
    return std::nullopt;
  return absl::StrCat("this sensorium has no rules for the failures of run ", recording.header().id,
                      " (lang ", std::string(recording.language().name()), ", from ",
                      recording.meta()["recorder"].Text().value_or("an unnamed recorder"),
                      "); nothing was checked");
}

absl::StatusOr<Survey> VisitRuns(const trace::ResolvedRuns& resolved,
                                 const std::function<absl::Status(Recording&)>& visit) {
  Survey survey = {resolved.invocation, {}, std::nullopt};
  for (const trace::ResolvedRun& run : resolved.runs) {
    const auto recording = Recording::Open(run, trace::Meta::Extent::kBrief);
    if (!recording.ok()) return recording.status();
    survey.runs.push_back((*recording)->header());
    survey.refusal = RefusalToExplain(**recording);
    if (survey.refusal) break;
    const absl::Status visited = visit(**recording);
    absl::Status status = (*recording)->reader().status();
    status.Update(visited);
    if (!status.ok()) return status;
  }
  return survey;
}

}  // namespace sensorium::query
