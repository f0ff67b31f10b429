#include "query/commands/pictures.h"

#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/support/files.h"

namespace sensorium::query {
namespace {

// `draw` fills in the answer's tally.
template <typename Answer, typename Draw>
absl::StatusOr<Answer> DrawRun(const trace::Store& store, const std::string& run,
                               const std::optional<std::string>& path, const Draw& draw) {
  const auto write = [&](Recording& recording) -> absl::StatusOr<Answer> {
    Answer answer;
    answer.run = recording.header();
    const absl::StatusOr<picture::WrittenFile> file =
        picture::WritePicture(path.value_or(answer.run.id + ".html"), store, recording,
                              [&](const picture::Sink& sink) { draw(recording, sink, answer); });
    if (!file.ok()) return file.status();
    answer.file = *file;
    return answer;
  };
  return Ask(store, run, write, trace::Meta::Extent::kWhole);
}

}  // namespace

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

Signature ViewRequest::Describe() {
  return {
      "view",
      "Write one HTML page that opens at the failure: timeline, call tree and source",
      {RunParameter(run),
       {"-o", &output, "The file to write (default: the run's id and .html, here)", "FILE",
        "--output"},
       {"--source", &source, "Look for the recorded source files in this checkout first", "DIR"},
       {"--no-source", &no_source, "Put no source text in the page"},
       {"--limit", &limit, "Keep about this many rows of the tree, the failure's first"}},
      {"sensorium view last", "sensorium view ci/trace.db --source . -o failure.html"},
      Effect::kManages};
}

absl::StatusOr<ViewAnswer> ViewRequest::Run(const trace::Store& store) const {
  if (absl::Status status = CheckAtLeast("--limit", limit, 1); !status.ok()) return status;
  if (source && no_source)
    return absl::InvalidArgumentError("give --source or --no-source, not both");
  if (source && !driver::IsDirectory(*source)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--source takes the top of a checkout, and '", *source, "' is no directory"));
  }
  const picture::PageOptions options = {limit, {!no_source, source, {}}};
  return DrawRun<ViewAnswer>(store, run, output,
                             [&](Recording& recording, const picture::Sink& sink, auto& answer) {
                               answer.tally = picture::WritePage(store, recording, options, sink);
                               answer.limit = limit;
                             });
}

}  // namespace sensorium::query
