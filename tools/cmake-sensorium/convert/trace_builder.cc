#include "tools/cmake-sensorium/convert/trace_builder.h"

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "query/base/utf8.h"
#include "query/trace/store/run_index.h"
#include "tools/cmake-sensorium/convert/retention/reruns.h"
#include "tools/cmake-sensorium/convert/rows/event_merger.h"
#include "tools/cmake-sensorium/convert/rows/output_places.h"
#include "tools/cmake-sensorium/convert/rows/summary_tables.h"
#include "tools/cmake-sensorium/convert/trace_meta.h"

namespace sensorium::convert {
namespace {

uint64_t ExpectedEvents(const Process& process, const SpoolContents& contents) {
  uint64_t events = 0;
  for (const ThreadContents& thread : contents.threads) events += thread.rows.size();
  for (const ThreadOutline& thread : process.outline.threads) {
    for (const abi::FocusChunk& chunk : thread.focus) events += chunk.rows;
  }
  for (const auto& [index, unit] : process.cut) {
    if (unit.dropped == 0) events += process.outline.cases.at(index).rows;
  }
  // A suite with thousands of cases may have little else than their counts.
  constexpr uint64_t kCountsPerEvent = 8;
  uint64_t counts = 0;
  for (const ThreadContents& thread : contents.threads) {
    for (const auto& of_segment : thread.counts) counts += of_segment.size();
  }
  return std::max(events, counts / kCountsPerEvent);
}

TraceSummary Summarise(const Launch& launch, const EventLog& log, const Totals& totals) {
  const Process& process = log.process;
  TraceSummary summary;
  summary.run_id = process.run_id;
  summary.program = std::filesystem::path(process.exe).filename();
  summary.mpi_rank = process.mpi_rank;
  summary.test_name = launch.record.test_name;
  summary.from_build = launch.record.is_build;
  summary.failed = process.failed;
  summary.failure = launch.record.verdict == "timeout" ? "timeout" : process.ending.Describe();
  summary.incomplete = !process.ending.complete;
  summary.has_selected_case =
      std::ranges::any_of(process.cut, [](const auto& unit) { return unit.second.selected; });
  summary.is_from_rerun = !process.first_spool.empty();
  summary.lacks_failed_case = NeedsRerun(process);
  summary.calls = totals.calls;
  summary.events = log.last_event();
  for (const auto& [index, name] : log.contents.cases) {
    const auto unit = process.cut.find(index);
    if (unit != process.cut.end() && unit->second.failing)
      summary.failed_cases.push_back(AsUtf8(name.name));
  }
  return summary;
}

// The log's segments are used again, so a chunk counts only if a second reading has it too.
void DropOverwritten(const Launch& launch, OutputLog& output) {
  std::set<std::pair<int64_t, std::string>> again;
  for (OutputChunk& chunk : ReadOutputLog(launch.directory).value_or(OutputLog{}).chunks)
    again.emplace(chunk.monotonic_ns, std::move(chunk.data));
  std::erase_if(output.chunks, [&](const OutputChunk& chunk) {
    const bool is_gone = !again.contains({chunk.monotonic_ns, chunk.data});
    if (is_gone) output.dropped_bytes += chunk.data.size();
    return is_gone;
  });
}

OutputLog OutputOf(const Launch& launch, const Process& process) {
  if (!process.owns_output) return {};
  OutputLog output = ReadOutputLog(launch.directory).value_or(OutputLog{});
  const abi::Header& header = process.outline.header;
  // What the build printed before this program started is not the program's.
  std::erase_if(output.chunks, [&](const OutputChunk& chunk) {
    const auto printed = static_cast<uint64_t>(chunk.monotonic_ns);
    return (launch.record.is_build && printed < header.start.monotonic_ns) ||
           (process.IsSeenRunning() && printed > header.latest.monotonic_ns);
  });
  if (process.IsSeenRunning()) DropOverwritten(launch, output);
  return output;
}

}  // namespace

trace::Redactor RedactorFor(const ConversionContext& conversion,
                            const ProcessDescription& description) {
  // The knobs may have been set for the recording or for the conversion.
  trace::Environment knobs = trace::CurrentEnvironment();
  knobs.insert(description.environment.begin(), description.environment.end());
  trace::Redactor redactor = trace::Redactor::ForStore(conversion.store.root(), knobs);
  redactor.RedactEnvironment(description.environment);
  redactor.RedactCommand(description.argv);
  if (conversion.invocation) redactor.RedactCommand(conversion.invocation->command);
  redactor.SpreadRemembered();
  return redactor;
}

uint64_t RedactOutput(const trace::Redactor& redactor, OutputLog& output) {
  std::map<std::string, std::vector<std::string*>> streams;
  for (OutputChunk& chunk : output.chunks) streams[chunk.stream].push_back(&chunk.data);
  uint64_t changed = 0;
  for (const auto& [stream, writes] : streams) changed += redactor.RedactStream(writes);
  return changed;
}

TraceBuilder::TraceBuilder(ConversionContext& conversion, const Launch& launch,
                           const Process& process, SpoolFile& file)
    : conversion_(conversion),
      launch_(launch),
      process_(process),
      file_(file),
      description_(ReadDescription(file, process.outline)),
      redactor_(RedactorFor(conversion, description_)),
      contents_(redactor_) {}

TraceBuilder::~TraceBuilder() = default;

absl::StatusOr<TraceSummary> TraceBuilder::Write(const std::filesystem::path& path, bool is_last) {
  contents_.Load(file_, process_);
  OutputLog output = OutputOf(launch_, process_);
  PlaceOutput(contents_.output, output);
  const uint64_t redacted_output = RedactOutput(redactor_, output);
  int64_t output_bytes = 0;
  for (const OutputChunk& chunk : output.chunks) output_bytes += std::ssize(chunk.data) + 40;

  if (writer_) {
    writer_->Restart(path, ExpectedEvents(process_, contents_));
  } else {
    writer_.emplace(path, ExpectedEvents(process_, contents_));
    log_ = std::make_unique<EventLog>(*writer_, process_, contents_, redactor_,
                                      std::move(output.chunks));
    merger_ = std::make_unique<EventMerger>(
        *log_, conversion_.invocation ? conversion_.invocation->symbolizer : "llvm-symbolizer");
  }
  ByteBudget budget(conversion_.bytes_left, *writer_);
  Admission admission(process_, contents_, output_bytes, budget);
  log_->TakeOutline();
  merger_->AddNewRows(file_, admission);
  const std::vector<uint64_t> calls = merger_->FinishThreads(is_last);
  if (is_last) log_->Finish();
  const Totals totals = WriteSummaryTables(*log_, calls);
  const Losses losses = {file_.is_cut_off(), budget.ran_out(), output.dropped_bytes};
  const trace::MetaRows meta = WriteMeta(
      {conversion_, launch_, description_, redactor_, totals, losses, redacted_output}, *log_);
  conversion_.secrets.Report(path, conversion_.store, redactor_);
  budget.HasRoom(0);
  if (absl::Status status = writer_->Finish(); !status.ok()) return status;

  TraceSummary summary = Summarise(launch_, *log_, totals);
  summary.index_entry =
      trace::RunIndex::EntryOfNew({summary.run_id, path}, meta, log_->last_event());
  std::error_code ignored;
  summary.bytes = std::filesystem::file_size(path, ignored);
  return summary;
}

absl::StatusOr<TraceSummary> BuildTrace(ConversionContext& conversion, const Launch& launch,
                                        const Process& process) {
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  if (!file.ok()) return file.status();
  absl::StatusOr<TraceSummary> written =
      TraceBuilder(conversion, launch, process, *file)
          .Write(conversion.store.TracePath(process.run_id), /*is_last=*/true);
  if (!written.ok()) return written;
  TraceSummary summary = *std::move(written);
  if (file->is_cut_off()) {
    summary.incomplete = true;
    summary.warnings.push_back(absl::StrCat(process.spool.string(), " was cut off or damaged; run ",
                                            process.run_id, " holds what came before the cut"));
  }
  if (process.still_running) {
    summary.warnings.push_back(absl::StrCat(
        "process ", process.outline.header.pid,
        " is still running; `cmake-sensorium convert` brings run ", process.run_id, " up to date"));
  }
  return summary;
}

}  // namespace sensorium::convert
