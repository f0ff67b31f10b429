#include "tools/cmake-sensorium/convert/untraced_test.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "query/base/files.h"
#include "query/base/status.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/trace_meta.h"

namespace sensorium::convert {
namespace {

constexpr char kTracedMark[] = "traced";  // Empty, so that a full disk has room for it.

bool HasFailingVerdict(const Launch& launch) {
  return launch.record.verdict == "failed" || launch.record.verdict == "timeout";
}

// All that the launcher and ctest saw of it.
Process ProcessOf(const LaunchRecord& record) {
  Process process;
  abi::Header& header = process.outline.header;
  header.pid = static_cast<int32_t>(record.pid);
  header.start_realtime_ns = static_cast<decltype(header.start_realtime_ns)>(record.start_ts * 1e9);
  process.run_id = RunIdOf(header);
  process.failed = true;
  process.owns_output = true;
  process.ending.complete = true;
  process.ending.waited = record.end_ts != 0;
  if (record.exit_status >= 0) process.ending.status = record.exit_status;
  if (record.exit_signal != 0) process.ending.signal = record.exit_signal;
  return process;
}

}  // namespace

bool IsUntracedFailure(const Launch& launch) {
  return HasFailingVerdict(launch) && std::ranges::none_of(launch.processes, &Process::has_trace) &&
         !Exists(launch.directory / kTracedMark);
}

void MarkAsTraced(const Launch& launch) {
  if (!HasFailingVerdict(launch)) return;
  const UniqueFd mark(
      open((launch.directory / kTracedMark).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

absl::StatusOr<TraceSummary> BuildUntracedTrace(ConversionContext& conversion,
                                                const Launch& launch) {
  const LaunchRecord& record = launch.record;
  const Process process = ProcessOf(record);
  CommandRecord command = LoadCommand(launch.directory).value_or(CommandRecord{});
  if (command.argv.empty()) command.argv = {record.test_name};
  const ProcessDescription description = {command.argv.front(), command.cwd, command.argv,
                                          std::move(command.environment)};
  const trace::Redactor redactor = RedactorFor(conversion, description);

  const std::filesystem::path path = conversion.store.TracePath(process.run_id);
  trace::Writer writer(path, 0);
  OutputLog output = ReadOutputLog(launch.directory).value_or(OutputLog{});
  const uint64_t redacted = RedactOutput(redactor, output);
  for (int64_t id = 0; const OutputChunk& chunk : output.chunks)
    writer.AddOutput({++id, 0, chunk.stream, AsUtf8(chunk.data)});
  const Losses losses = {.output_bytes = output.dropped_bytes};
  WriteUntracedMeta({conversion, launch, description, redactor, {}, losses, redacted}, process,
                    writer);
  conversion.secrets.Report(path, conversion.store, redactor);
  SENSORIUM_TRY(writer.Finish());

  TraceSummary summary;
  summary.run_id = process.run_id;
  summary.test_name = record.test_name;
  summary.failed = true;
  summary.failure = (record.verdict == "timeout" ? "timeout"
                     : record.pid == 0           ? "not run"
                                                 : process.ending.Describe()) +
                    ", no calls recorded";
  std::error_code ignored;
  summary.bytes = std::filesystem::file_size(path, ignored);
  return summary;
}

}  // namespace sensorium::convert
