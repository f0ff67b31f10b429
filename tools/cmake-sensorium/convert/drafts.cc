#include "tools/cmake-sensorium/convert/drafts.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/trace/store/run_index.h"
#include "tools/cmake-sensorium/convert/retention/launch_cut.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;

// The thread that writes drafts must also make room for running tests, and the last test's
// conversion waits for it.
constexpr uint64_t kLargestSpool = 8 << 20;
constexpr int64_t kMostGrowth = 8;  // From a spool to its trace.
// With this many bytes left, the trace of such a spool leaves nothing out for lack of room.
constexpr int64_t kAmpleRoom = 2 * kMostGrowth * kLargestSpool;

fs::path DraftPath(const Process& process) {
  return fs::path(process.spool).replace_extension(".draft");
}

bool IsOverAndPassed(const Launch& launch) {
  return launch.record.verdict == "passed" && launch.errors.empty() &&
         std::ranges::none_of(launch.processes, [](const Process& process) {
           return process.failed || process.still_running;
         });
}

// All that the trace depends on and that can still change.
std::string BasisOf(const Launch& launch, const Process& process) {
  std::string basis =
      absl::StrCat(launch.record.verdict, " ", launch.processes.size(), " ",
                   process.outline.header.charged_bytes, " ", process.outline.Calls(), " ",
                   process.is_only_counted, process.keeps_last_calls);
  for (const auto& [index, unit] : process.cut) {
    absl::StrAppend(&basis, " ", unit.dropped, ",", unit.roots_lose_large_values, ",",
                    unit.failures_with_evidence, ",",
                    process.outline.cases.at(index).state.dropped);
  }
  return basis;
}

// A failure that is yet to come must find its room as it would without drafts.
int64_t RoomForDrafts(const trace::Store& store, uint64_t max_bytes) {
  std::error_code unknown;
  const auto bytes = static_cast<int64_t>(
      std::min<uint64_t>(fs::space(store.root(), unknown).available, max_bytes));
  return bytes < 2 * kAmpleRoom ? 0 : bytes / 16;
}

}  // namespace

Drafts::Drafts(trace::Store store, InvocationRecord invocation)
    : store_(std::move(store)),
      invocation_(std::move(invocation)),
      room_(RoomForDrafts(store_, invocation_.max_bytes)) {}

void Drafts::Add(Launch launch) {
  const size_t first_unit = units_.size();
  for (const CutUnit* unit : UnitsOf({&launch, 1})) units_.push_back(*unit);
  if (invocation_.focus.empty() && !launch.processes.empty() && IsOverAndPassed(launch))
    waiting_.push_back({std::move(launch), first_unit});
}

bool Drafts::WriteNext() {
  if (waiting_.empty()) return false;
  Waiting& waiting = waiting_.front();
  if (waiting.next_process == 0) CutByThoseSoFar(waiting);
  Write(waiting.launch, waiting.launch.processes[waiting.next_process]);
  if (++waiting.next_process == waiting.launch.processes.size()) waiting_.pop_front();
  return !waiting_.empty();
}

void Drafts::CutByThoseSoFar(Waiting& waiting) const {
  std::vector<CutUnit> units = units_;
  MakeFinalCut(units, invocation_.retain);
  for (size_t index = waiting.first_unit; CutUnit * unit : UnitsOf({&waiting.launch, 1}))
    *unit = units[index++];
  MarkOnlyCounted(waiting.launch, invocation_.retain);
}

void Drafts::Write(const Launch& launch, const Process& process) {
  const uint64_t spool_bytes = process.outline.header.charged_bytes;
  if (!process.has_trace || spool_bytes > kLargestSpool ||
      room_ < kMostGrowth * static_cast<int64_t>(spool_bytes)) {
    return;
  }
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  // The early cut may have taken pages out of it since it was read.
  if (!file.ok() || file->header().charged_bytes != spool_bytes) return;
  std::unique_ptr<ConversionContext> conversion(
      new ConversionContext{store_, invocation_, SecretLedger(launch.directory), kAmpleRoom});
  absl::StatusOr<TraceSummary> summary =
      TraceBuilder(*conversion, launch, process, *file).Write(DraftPath(process), /*is_last=*/true);
  if (!summary.ok()) return;
  room_ -= static_cast<int64_t>(summary->bytes);
  if (!file->is_cut_off())
    drafts_[process.spool] = {BasisOf(launch, process), *std::move(summary), std::move(conversion)};
}

std::optional<TraceSummary> Drafts::Adopt(ConversionContext& conversion, const Launch& launch,
                                          const Process& process) const {
  const auto found = drafts_.find(process.spool);
  if (found == drafts_.end()) return std::nullopt;
  const Draft& draft = found->second;
  const fs::path from = DraftPath(process);
  const fs::path to = conversion.store.TracePath(process.run_id);
  std::error_code error;
  if (draft.basis == BasisOf(launch, process) && conversion.processes_dropped == 0 &&
      conversion.bytes_left >= kAmpleRoom) {
    conversion.secrets.ReportAs(to, conversion.store, draft.conversion->secrets);
    // `last` goes by this time.
    fs::last_write_time(from, fs::file_time_type::clock::now(), error);
    fs::rename(from, to, error);
    if (!error) {
      conversion.bytes_left -= static_cast<int64_t>(draft.summary.bytes);
      TraceSummary summary = draft.summary;
      summary.index_entry =
          trace::RunIndex::EntryOfMoved({process.run_id, to}, summary.index_entry);
      return summary;
    }
  }
  fs::remove(from, error);
  return std::nullopt;
}

}  // namespace sensorium::convert
