#include "query/commands/export/export.h"

#include "query/command/typed_command.h"
#include "query/format/picture/draw_run.h"

namespace sensorium::query {

Signature ExportRequest::Describe() {
  return {"export",
          "Write a run's timeline for the Perfetto UI",
          {RunParameter(run),
           {"--perfetto", &perfetto, "The file to write, in the JSON trace-event format", "FILE"}},
          {"sensorium export last --perfetto run.json"},
          Effect::kManages};
}

absl::StatusOr<ExportAnswer> ExportRequest::Run(const trace::Store& store) const {
  return DrawRun<ExportAnswer>(store, run, perfetto,
                               [](Recording& recording, const picture::Sink& sink, auto& answer) {
                                 answer.tally = picture::WritePerfetto(recording, sink);
                               });
}

template std::unique_ptr<Command> MakeCommand<ExportRequest>();

}  // namespace sensorium::query
