#include "query/analysis/recording.h"

namespace sensorium::query {

absl::StatusOr<std::unique_ptr<Recording>> Recording::Open(const trace::ResolvedRun& run,
                                                           trace::Meta::Extent extent) {
  absl::StatusOr<std::unique_ptr<trace::Reader>> reader = trace::Reader::Open(run.run.path, extent);
  if (!reader.ok()) return reader.status();
  const trace::Meta& meta = (*reader)->meta();
  const absl::StatusOr<const lang::Language*> language = lang::LanguageOf(meta);
  if (!language.ok()) return language.status();

  RunHeader header = {.id = run.run.id,
                      .path = run.run.path,
                      .reference = run.reference,
                      .passed_over = run.passed_over,
                      .language = *language,
                      .incomplete = meta["incomplete"].IsTrue(),
                      .truncation = std::nullopt};
  if (meta["trace_truncated"].IsTrue()) {
    const trace::Meta limits = meta["trace_limits"];
    header.truncation = {limits["calls_elided"].Int(), limits["hit"].Texts()};
  }
  return std::unique_ptr<Recording>(new Recording(std::move(header), *std::move(reader)));
}

const trace::Outline& Recording::outline() {
  if (!outline_) outline_.emplace(*reader_);
  return *outline_;
}

int64_t Recording::CountEvents(trace::EventKind kind) {
  const std::string_view name = trace::EventKindName(kind);
  if (const trace::Meta counts = meta()["event_counts"]; counts.IsObject()) {
    return counts[name].Int().value_or(0);
  }
  // Other recorders store no totals, but they do index this column.
  trace::Statement& count = reader_->Cached("SELECT count(*) FROM events WHERE kind = ?");
  return count.With(name).Step() ? count.Int(0) : 0;
}

}  // namespace sensorium::query
