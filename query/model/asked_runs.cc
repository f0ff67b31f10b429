#include "query/model/asked_runs.h"
#include "query/base/status.h"

namespace sensorium::query {

absl::StatusOr<AskedRuns> VisitRuns(const trace::ResolvedRuns& resolved,
                                    const std::function<absl::Status(Recording&)>& visit,
                                    const Gate& gate) {
  AskedRuns asked = {resolved.invocation, {}, {}, std::nullopt};
  for (const trace::ResolvedRun& run : resolved.runs) {
    SENSORIUM_ASSIGN(const auto recording, Recording::Open(run));
    asked.runs.push_back(recording->header());
    asked.runs.back().fields_used = {};  // It would keep the meta of thousands of runs alive.
    if (asked.invocation && asked.command.empty()) {
      asked.command = recording->language().InvocationCommand(recording->meta());
    }
    if (gate) asked.refusal = gate(*recording, asked);
    if (asked.refusal) break;
    const absl::Status visited = visit(*recording);
    absl::Status status = recording->reader().status();
    status.Update(visited);
    if (!status.ok()) return status;
  }
  return asked;
}

}  // namespace sensorium::query
