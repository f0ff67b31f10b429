#include "tools/cmake-sensorium/convert/trace_builder.h"

#include <deque>
#include <queue>

#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/convert/event_log.h"
#include "tools/cmake-sensorium/convert/focus_cut.h"
#include "tools/cmake-sensorium/convert/summary_tables.h"
#include "tools/cmake-sensorium/convert/thread_builder.h"
#include "tools/cmake-sensorium/convert/thread_rows.h"
#include "tools/cmake-sensorium/convert/trace_meta.h"
#include "tools/cmake-sensorium/convert/utf8.h"

namespace sensorium::convert {
namespace {

using Item = ThreadRows::Item;

// Decides which calls still fit, setting room aside for the better claims that are yet to come.
class Admission {
 public:
  Admission(const Process& process, const SpoolContents& contents, int64_t output_bytes,
            ByteBudget& budget)
      : process_(process), budget_(budget), summaries_(output_bytes) {
    for (const Code* code : contents.plans.codes()) {
      summaries_ += 3 * std::ssize(code->file) + 3 * std::ssize(code->qualname) + 150;
    }
    for (const ThreadContents& thread : contents.threads) {
      for (const auto& counts : thread.counts) summaries_ += 120 + 30 * std::ssize(counts);
      for (const StoredRow& kept : thread.rows)
        SetAsideFor(kept) += EstimatedRowBytes(1, kept.body.size());
    }
    for (const ThreadOutline& thread : process.outline.threads) {
      for (const abi::FocusChunk& chunk : thread.focus) focus_ += EstimatedChunkBytes(chunk);
      for (const abi::Segment& segment : thread.segments) {
        if (IsFailing(segment) && IsTaken(process, segment)) {
          failing_ += EstimatedRowBytes(segment.rows,
                                        segment.stream.committed - segment.rows * sizeof(abi::Row));
        }
      }
    }
  }

  // `is_full` is the thread's own: once a segment has had a call refused, it takes no more.
  bool Admits(const Item& item, const abi::Segment& segment, bool& is_full) {
    if (item.source == ThreadRows::Source::kSegmentStart) is_full = false;
    if (item.source == ThreadRows::Source::kSegmentStart) return true;
    const int64_t bytes = EstimatedRowBytes(1, item.body.size());
    const bool is_failing = item.source == ThreadRows::Source::kCaseStream && IsFailing(segment);
    if (item.kept != nullptr) {
      int64_t& set_aside = SetAsideFor(*item.kept);
      set_aside = std::max<int64_t>(set_aside - EstimatedRowBytes(1, item.kept->body.size()), 0);
    }
    if (is_failing) failing_ = std::max<int64_t>(failing_ - bytes, 0);
    if (item.row.kind == abi::RowKind::kEnd || item.row.kind == abi::RowKind::kFailure) return true;
    if (item.kept != nullptr) {
      const StoredRow::Claim claim = item.kept->claim;
      return (item.row.calls == 1 && item.row.kind == abi::RowKind::kCall) ||
             budget_.HasRoom(claim == StoredRow::Claim::kEvidence
                                 ? 0
                                 : summaries_ + evidence_ +
                                       (claim == StoredRow::Claim::kFocus ? 0 : focus_));
    }
    is_full = is_full || !budget_.HasRoom(summaries_ + evidence_ + focus_ + kept_ +
                                          (is_failing ? 0 : failing_));
    return !is_full;
  }

 private:
  int64_t& SetAsideFor(const StoredRow& kept) {
    if (kept.claim == StoredRow::Claim::kFocus) return focus_;
    return kept.claim == StoredRow::Claim::kEvidence ? evidence_ : kept_;
  }
  bool IsFailing(const abi::Segment& segment) const {
    return process_.cut.at(segment.case_index).failing;
  }

  const Process& process_;
  ByteBudget& budget_;
  int64_t summaries_;
  int64_t evidence_ = 0;
  int64_t focus_ = 0;
  int64_t kept_ = 0;
  int64_t failing_ = 0;
};

struct Lane {
  Lane(SpoolFile& file, EventLog& log, size_t thread, const std::string& symbolizer)
      : rows(file, log.process, log.contents, thread),
        builder(log, thread, file.is_cut_off(), symbolizer) {}

  ThreadRows rows;
  ThreadBuilder builder;
  const Item* next = nullptr;
  uint64_t ticks = 0;  // An untimed row goes by the last timed one before it.
  bool is_full = false;

  bool Advance() {
    next = rows.Next();
    if (next != nullptr) ticks = std::max(ticks, next->row.ticks);
    return next != nullptr;
  }
};

// Merges the threads by time. Returns each thread's calls.
std::vector<uint64_t> WriteEvents(SpoolFile& file, EventLog& log, Admission& admission,
                                  const std::string& symbolizer) {
  std::deque<Lane> lanes;
  std::priority_queue<std::pair<uint64_t, size_t>, std::vector<std::pair<uint64_t, size_t>>,
                      std::greater<>>
      waiting;
  for (size_t index = 0; index < log.contents.threads.size(); ++index) {
    Lane& lane = lanes.emplace_back(file, log, index, symbolizer);
    lane.ticks = lane.builder.segment().ticks;
    waiting.emplace(lane.ticks, index);
  }
  while (!waiting.empty() && !log.writer.has_failed()) {
    const size_t index = waiting.top().second;
    waiting.pop();
    Lane& lane = lanes[index];
    do {
      if (lane.next != nullptr &&
          admission.Admits(*lane.next, lane.builder.segment(), lane.is_full)) {
        lane.builder.Add(*lane.next, lane.ticks);
      }
    } while (lane.Advance() && (waiting.empty() || lane.ticks <= waiting.top().first));
    if (lane.next != nullptr) waiting.emplace(lane.ticks, index);
  }
  std::vector<uint64_t> calls;
  for (Lane& lane : lanes) {
    lane.builder.Finish();
    calls.push_back(lane.builder.calls());
  }
  log.Finish();
  return calls;
}

uint64_t ExpectedEvents(const Process& process, const SpoolContents& contents) {
  uint64_t events = 0;
  for (const ThreadContents& thread : contents.threads) events += thread.rows.size();
  for (const ThreadOutline& thread : process.outline.threads) {
    for (const abi::FocusChunk& chunk : thread.focus) events += chunk.rows;
  }
  for (const auto& [index, unit] : process.cut) {
    if (unit.dropped == 0) events += process.outline.cases.at(index).rows;
  }
  return events;
}

TraceSummary Summarise(const Launch& launch, const EventLog& log, const Totals& totals) {
  const Process& process = log.process;
  TraceSummary summary;
  summary.run_id = process.run_id;
  summary.program = std::filesystem::path(process.exe).filename();
  summary.test_name = launch.record.test_name;
  summary.from_build = launch.record.is_build;
  summary.failed = process.failed;
  summary.failure = launch.record.verdict == "timeout" ? "timeout" : process.ending.Describe();
  summary.incomplete = !process.ending.complete;
  summary.calls = totals.calls;
  summary.events = log.last_event();
  for (const auto& [index, name] : log.contents.cases) {
    const auto unit = process.cut.find(index);
    if (unit != process.cut.end() && unit->second.failing)
      summary.failed_cases.push_back(AsUtf8(name.name));
  }
  return summary;
}

}  // namespace

absl::StatusOr<TraceSummary> BuildTrace(Conversion& conversion, const Launch& launch,
                                        const Process& process) {
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  if (!file.ok()) return file.status();
  const ProcessDescription description = ReadDescription(*file, process.outline);
  // The knobs may have been set for the recording or for the conversion.
  trace::Environment knobs = trace::CurrentEnvironment();
  knobs.insert(description.environment.begin(), description.environment.end());
  const auto redactor = trace::Redactor::ForStore(conversion.store.root(), knobs);
  SpoolContents contents(*file, process, redactor);
  OutputLog output =
      process.owns_output ? ReadOutputLog(launch.directory).value_or(OutputLog{}) : OutputLog{};
  // What the build printed before this program started is not the program's.
  std::erase_if(output.chunks, [&](const OutputChunk& chunk) {
    return launch.record.is_build &&
           chunk.monotonic_ns < static_cast<int64_t>(process.outline.header.start.monotonic_ns);
  });
  int64_t output_bytes = 0;
  for (const OutputChunk& chunk : output.chunks) output_bytes += std::ssize(chunk.data) + 40;

  const std::filesystem::path path = conversion.store.TracePath(process.run_id);
  trace::Writer writer(path, ExpectedEvents(process, contents));
  ByteBudget budget(conversion.bytes_left, writer);
  Admission admission(process, contents, output_bytes, budget);
  EventLog log(writer, process, contents, redactor, std::move(output.chunks));
  const std::vector<uint64_t> calls =
      WriteEvents(*file, log, admission,
                  conversion.invocation ? conversion.invocation->symbolizer : "llvm-symbolizer");
  const Totals totals = WriteSummaryTables(log, calls);
  const Losses losses = {file->is_cut_off(), budget.ran_out(), output.dropped_bytes};
  WriteMeta({conversion, launch, description, redactor, totals, losses}, log);
  budget.HasRoom(0);
  if (const absl::Status status = writer.Finish(); !status.ok()) {
    return absl::Status(status.code(),
                        absl::StrCat(status.message(),
                                     "; the spool is kept: make room, or set SENSORIUM_DIR, and "
                                     "run `cmake-sensorium convert`"));
  }

  TraceSummary summary = Summarise(launch, log, totals);
  std::error_code ignored;
  summary.bytes = std::filesystem::file_size(path, ignored);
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
