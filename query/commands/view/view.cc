#include "query/commands/view/view.h"

#include "absl/strings/str_cat.h"
#include "query/base/files.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"

namespace sensorium::query {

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
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  if (source && no_source)
    return absl::InvalidArgumentError("give --source or --no-source, not both");
  if (source && !IsDirectory(*source)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--source takes the top of a checkout, and '", *source, "' is no directory"));
  }
  return Ask(store, run, [&](Recording& recording) -> absl::StatusOr<ViewAnswer> {
    ViewAnswer answer;
    answer.run = recording.header();
    answer.limit = limit;
    const auto draw = [&](const picture::Sink& sink) {
      answer.tally = WritePage(store, recording, *this, sink);
    };
    const std::string path = output.value_or(answer.run.id + ".html");
    SENSORIUM_ASSIGN(answer.file, picture::WritePicture(path, store, recording, draw));
    return answer;
  });
}

template std::unique_ptr<Command> MakeCommand<ViewRequest>();

}  // namespace sensorium::query
