#include "query/analysis/survey.h"

namespace sensorium::query {

absl::StatusOr<Survey> VisitRuns(const trace::ResolvedRuns& resolved,
                                 const std::function<absl::Status(Recording&)>& visit,
                                 const Gate& gate) {
  Survey survey = {resolved.invocation, {}, {}, std::nullopt};
  for (const trace::ResolvedRun& run : resolved.runs) {
    const auto recording = Recording::Open(run, trace::Meta::Extent::kBrief);
    if (!recording.ok()) return recording.status();
    survey.runs.push_back((*recording)->header());
    survey.runs.back().fields_used = {};  // It would keep the meta of thousands of runs alive.
    if (survey.invocation && survey.command.empty()) {
      survey.command = (*recording)->language().InvocationCommand((*recording)->meta());
    }
    if (gate) survey.refusal = gate(**recording, survey);
    if (survey.refusal) break;
    const absl::Status visited = visit(**recording);
    absl::Status status = (*recording)->reader().status();
    status.Update(visited);
    if (!status.ok()) return status;
  }
  return survey;
}

}  // namespace sensorium::query
