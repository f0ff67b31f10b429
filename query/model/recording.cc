#include "query/model/recording.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/model/foreign/foreign.h"
#include "query/model/languages.h"

namespace sensorium::query {
namespace {

// Another recorder's limits come with their sizes.
Truncation TruncationOf(const trace::TraceLimits& limits, bool shows_sizes) {
  Truncation truncation = {limits.calls_elided, limits.hit, limits.resumptions > 0};
  if (shows_sizes) {
    for (std::string& name : truncation.limits_hit) name = limits.WithSize(name);
  }
  return truncation;
}

}  // namespace

Recording::Recording(RunHeader header, std::unique_ptr<trace::Reader> reader)
    : header_(std::move(header)), reader_(std::move(reader)) {
  trace::OptionalInt main = meta().main_thread_ident;
  if (!main)
    main = reader_->database().QueryInt("SELECT thread_id FROM events ORDER BY id LIMIT 1");
  main_thread_ = main.value_or(1);
}

absl::StatusOr<std::unique_ptr<Recording>> Recording::Open(const trace::ResolvedRun& run) {
  auto reader = std::make_unique<trace::Reader>(run.run.path);
  SENSORIUM_TRY(reader->status());
  lang::AddStandIns(*reader);
  const trace::RunMeta& meta = reader->meta();
  SENSORIUM_ASSIGN(const lang::Language* const language, lang::LanguageOf(meta));

  RunHeader header = {.id = run.run.id,
                      .path = run.run.path,
                      .reference = run.reference,
                      .passed_over = run.passed_over,
                      .language = language,
                      .incomplete = meta.incomplete,
                      .truncation = std::nullopt,
                      .parentage_assumed = reader->format() == 1,
                      .nesting_is_doubtful = meta.HasLoss(trace::Loss::kFramesOutOfOrder),
                      .is_from_second_run = meta.second_run == trace::kSecondRunMatched,
                      .snapshot_of = meta.SnapshotOf(),
                      .later_command = run.later_command,
                      .fields_used = meta.fields_used};
  if (const trace::Texts roots = meta.SourceRoots(); !roots.empty()) header.source_dir = roots[0];
  if (meta.trace_truncated) {
    header.truncation =
        TruncationOf(meta.trace_limits.value_or(trace::TraceLimits()), !reader->has_cpp_tables());
  }
  return std::unique_ptr<Recording>(new Recording(std::move(header), std::move(reader)));
}

RunHeader Recording::HeaderForCases(const std::set<int64_t>& task_ids) {
  RunHeader header = header_;
  header.is_about_whole_case =
      header.truncation && !task_ids.empty() && reader_->CountsAllCalls() &&
      std::ranges::none_of(outline().segments(), [&](const trace::Segment& segment) {
        return task_ids.contains(segment.task_id.value_or(0)) &&
               segment.stored_calls < segment.calls;
      });
  return header;
}

RunHeader Recording::HeaderAt(int64_t thread_id, int64_t event_id) {
  const trace::Segment* segment =
      header_.truncation ? outline().SegmentAt(thread_id, event_id) : nullptr;
  return segment != nullptr && segment->task_id ? HeaderForCases({*segment->task_id}) : header_;
}

const trace::Outline& Recording::outline() {
  if (!outline_) outline_.emplace(*reader_);
  return *outline_;
}

const CallerIndex& Recording::caller_index() {
  if (!caller_index_) caller_index_.emplace(*reader_);
  return *caller_index_;
}

std::optional<std::string> Recording::RefusalFor(const std::string& command,
                                                 trace::Capability capability) const {
  if (language().Can(meta(), capability)) return std::nullopt;
  return absl::StrCat("`", command, "` needs what ", meta().RecorderName(),
                      " did not record in run ", header_.id, " (capabilities.",
                      std::string(EnumName(capability)), ": false); nothing was checked");
}

int64_t Recording::CountEvents(trace::EventKind kind) {
  const std::string_view name = EnumName(kind);
  if (const auto& counts = meta().event_counts; counts.is_recorded) {
    const auto count = counts.find(std::string(name));
    return count == counts.end() ? 0 : count->second;
  }
  // Other recorders store no totals, but they do index this column.
  trace::Statement& count = reader_->Cached("SELECT count(*) FROM events WHERE kind = ?");
  return count.With(name).Step() ? count.Int(0) : 0;
}

}  // namespace sensorium::query
