#include "query/model/tables/scans.h"

#include <charconv>

#include <algorithm>
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace sensorium::query {
namespace {

// One that is not wanted keeps its position.
std::string EventColumns(unsigned wanted) {
  std::string columns = "id";
  for (const char* name :
       {"kind", "code_id", "payload", "thread_id", "frame_id", "ts_ns", "line", "task_id"}) {
    wanted >>= 1;
    if (wanted != 0) absl::StrAppend(&columns, ", ", (wanted & 1) != 0 ? name : "NULL");
  }
  return columns;
}

constexpr char kSelectFrames[] =
    "SELECT f.id, f.code_id, f.call_event_id, f.return_event_id, f.parent_id, f.thread_id,"
    " f.closed_by FROM ";

// A `+` keeps SQLite to the order of ids. By another recorder's index it would have to sort.
trace::Query SelectEvents(trace::Reader& reader, const std::string& columns,
                          const EventFilter& filter, std::string_view order) {
  std::string rest;
  if (filter.inside_frame) absl::StrAppend(&rest, " AND ", trace::kInnerEventCondition);
  if (!filter.kinds.empty()) {
    const auto quote = [](std::string* out, trace::EventKind kind) {
      absl::StrAppend(out, "'", std::string(EnumName(kind)), "'");
    };
    absl::StrAppend(&rest, " AND +kind IN (", absl::StrJoin(filter.kinds, ",", quote), ")");
  }
  if (filter.code_ids) {
    absl::StrAppend(&rest, " AND (+code_id IN (", absl::StrJoin(*filter.code_ids, ","),
                    ") OR code_id IS NULL)");
  }
  return reader.Select(absl::StrCat("SELECT ", columns, " FROM events"),
                       {{"id >= ?", filter.first_id},
                        {"id <= ?", filter.last_id},
                        {"frame_id = ?", filter.inside_frame},
                        {"+thread_id = ?", filter.thread_id},
                        {"ifnull(task_id, 0) = ?", filter.task_id},
                        {"ts_ns <= ?", filter.until_ns}},
                       rest.append(order));
}

}  // namespace

EventScan::EventScan(trace::Reader& reader, const EventFilter& filter)
    : reader_(&reader),
      columns_(filter.columns),
      rows_(SelectEvents(reader, EventColumns(columns_), filter,
                         filter.newest_first ? " ORDER BY id DESC" : " ORDER BY id")),
      of_code_(filter.code_ids ? "AND +code_id IN (" + absl::StrJoin(*filter.code_ids, ",") + ")"
                               : "") {}

EventScan EventScan::Of(trace::Reader& reader, const std::string& selection) {
  return {reader,
          reader.Select(absl::StrCat("SELECT ", EventColumns(~0U), " FROM events ", selection))};
}

int64_t EventScan::Count(trace::Reader& reader, const EventFilter& filter) {
  const trace::Query count = SelectEvents(reader, "count(*)", filter, "");
  return count->Step() ? count->Int(0) : 0;
}

bool EventScan::Next() {
  if (!reader_->database().status().ok() || !rows_->Step()) return false;
  id_ = rows_->Int(0);
  kind_.reset();
  return true;
}

trace::EventKind EventScan::kind() const {
  if (!kind_) kind_ = reader_->KindOf(rows_->Text(At(EventFilter::kKind)), id_);
  return *kind_;
}

std::string_view EventScan::Json() {
  const std::string_view stored = stored_payload();
  if (!stored.starts_with('#')) return stored;
  if (!strings_) strings_ = reader_->Select("SELECT body FROM strings WHERE id = ?");
  int64_t string_id = 0;
  std::from_chars(stored.begin() + 1, stored.end(), string_id);
  return strings_->With(string_id).Step() ? strings_->Text(0) : stored;
}

// Frames are in the order of their calls, so a scan of them keeps pace with that of the events.
std::optional<EventScan::Opened> EventScan::OpenedFrame() {
  if (!frames_) {
    frames_ =
        reader_->Select("SELECT call_event_id, id, return_event_id NOT NULL FROM frames",
                        {{"id >= ?", reader_->FirstFrameFrom(id_)}}, of_code_ + " ORDER BY id");
  }
  while (frame_call_id_ < id_) frame_call_id_ = frames_->Step() ? frames_->Int(0) : INT64_MAX;
  if (frame_call_id_ != id_) return std::nullopt;
  return Opened{frames_->Int(1), frames_->Int(2) != 0};
}

bool MarkFinder::IsMarked(EventScan& event) {
  const std::string_view stored = event.stored_payload();
  if (!stored.starts_with('#')) return HasMark(stored);
  const auto [shared, is_new] = shared_payloads_.try_emplace(std::string(stored));
  if (is_new) shared->second = HasMark(event.Json());
  return shared->second;
}

bool MarkFinder::HasMark(std::string_view json) const {
  constexpr std::string_view kTrue = "\":true";
  for (size_t at = json.find(kTrue); at != std::string_view::npos; at = json.find(kTrue, at + 1)) {
    const size_t start = json.rfind('"', at - 1) + 1;
    if (std::ranges::count(keys_, json.substr(start, at - start)) > 0) return true;
  }
  return false;
}

FrameScan::FrameScan(trace::Reader& reader, const FrameFilter& filter)
    : rows_(reader.Select(absl::StrCat(kSelectFrames, "frames f"),
                          {{"code_id = ?", filter.code_id},
                           {"parent_id = ?", filter.parent_id},
                           {"id >= ?", filter.first_id},
                           {"id <= ?", filter.last_id}},
                          absl::StrCat(filter.newest_first ? " ORDER BY id DESC" : " ORDER BY id",
                                       " LIMIT ", filter.most.value_or(-1)))) {}

FrameScan FrameScan::RootsOf(trace::Reader& reader, const trace::SegmentRow& segment) {
  return FrameScan(reader.Select(
      absl::StrCat(kSelectFrames, "cpp_roots r CROSS JOIN frames f ON f.id = r.frame_id"),
      {{"r.segment_id = ?", segment.id}}, "ORDER BY r.frame_id"));
}

FrameScan FrameScan::RootsOfTask(trace::Reader& reader, int64_t task_id) {
  return FrameScan(reader.Select(
      absl::StrCat(kSelectFrames, "frames f CROSS JOIN events e ON e.id = f.call_event_id"),
      {{"e.task_id = ?1", task_id}},
      "AND NOT EXISTS (SELECT 1 FROM frames p CROSS JOIN events c ON c.id = p.call_event_id"
      " WHERE p.id = f.parent_id AND c.task_id = ?1)"));
}

std::string QualnameOf(trace::Reader& reader, const trace::Event& event) {
  if (event.code_id) return reader.CodeOf(*event.code_id).qualname;
  const auto frame = reader.FindFrame(event.frame_id);
  return frame ? reader.CodeOf(frame->code_id).qualname : "?";
}

bool HasLineRows(trace::Reader& reader, int64_t frame_id) {
  return EventScan(reader, {.inside_frame = frame_id, .kinds = {trace::EventKind::kLine}}).Next();
}

trace::OptionalInt LastInnerEvent(trace::Reader& reader, int64_t frame_id) {
  static const std::string kSql =
      absl::StrCat("SELECT id FROM events WHERE frame_id = ? AND ", trace::kInnerEventCondition,
                   " ORDER BY id DESC LIMIT 1");
  trace::Statement& row = reader.Cached(kSql).With(frame_id);
  return row.Step() ? row.OptionalInt(0) : std::nullopt;
}

}  // namespace sensorium::query
