#include "query/model/state/event_scan.h"

#include <charconv>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace sensorium::query {

EventScan::EventScan(trace::Reader& reader, int64_t first_id, int64_t last_id,
                     const std::optional<std::set<int64_t>>& code_ids)
    : reader_(reader) {
  // The `+` keeps SQLite to the order of ids; by an index it would have to sort.
  const std::string of_code =
      code_ids ? absl::StrCat("+code_id IN (", absl::StrJoin(*code_ids, ","), ")") : "1";
  events_ = reader.database().Prepare(
      absl::StrCat("SELECT id, kind, thread_id, frame_id, code_id, payload FROM events"
                   " WHERE id BETWEEN ? AND ? AND (",
                   of_code, " OR code_id IS NULL) ORDER BY id"));
  events_.With(first_id, last_id);
  frames_ =
      reader.database().Prepare(absl::StrCat("SELECT call_event_id, id, return_event_id IS NOT NULL"
                                             " FROM frames WHERE id >= ? AND ",
                                             of_code, " ORDER BY id"));
  frames_.With(reader.FirstFrameFrom(first_id));
}

bool EventScan::Next() {
  if (!reader_.database().status().ok() || !events_.Step()) return false;
  id_ = events_.Int(kId);
  const std::optional<trace::EventKind> kind = trace::ParseEventKind(events_.Text(kKind));
  if (!kind) reader_.database().ReportDamage(absl::StrCat("e", id_, " is of no known kind"));
  kind_ = kind.value_or(kind_);
  return kind.has_value();
}

std::string_view EventScan::Json() {
  const std::string_view stored = events_.Text(kPayload);
  if (!stored.starts_with('#')) return stored;
  if (!std::exchange(has_strings_, true)) {
    strings_ = reader_.database().Prepare("SELECT body FROM strings WHERE id = ?");
  }
  int64_t string_id = 0;
  std::from_chars(stored.begin() + 1, stored.end(), string_id);
  return strings_.With(string_id).Step() ? strings_.Text(0) : stored;
}

std::optional<EventScan::Opened> EventScan::OpenedFrame() {
  while (frame_call_id_ < id_) {
    frame_call_id_ = frames_.Step() ? frames_.Int(0) : std::numeric_limits<int64_t>::max();
  }
  if (frame_call_id_ != id_) return std::nullopt;
  return Opened{frames_.Int(1), frames_.Int(2) != 0};
}

std::string QualnameOf(trace::Reader& reader, const trace::Event& event) {
  if (event.code_id) return reader.CodeOf(*event.code_id).qualname;
  const auto frame = event.frame_id ? reader.FindFrame(*event.frame_id) : std::nullopt;
  return frame ? reader.CodeOf(frame->code_id).qualname : "?";
}

bool HasLineRows(trace::Reader& reader, int64_t frame_id) {
  static const std::string kSql =
      absl::StrCat("SELECT 1 FROM events WHERE frame_id = ? AND ", trace::kInnerEventCondition,
                   " AND +kind = 'LINE' LIMIT 1");
  return reader.Cached(kSql).With(frame_id).Step();
}

trace::OptionalInt LastInnerEvent(trace::Reader& reader, int64_t frame_id) {
  static const std::string kSql =
      absl::StrCat("SELECT id FROM events WHERE frame_id = ? AND ", trace::kInnerEventCondition,
                   " ORDER BY id DESC LIMIT 1");
  trace::Statement& row = reader.Cached(kSql).With(frame_id);
  return row.Step() ? row.OptionalInt(0) : std::nullopt;
}

}  // namespace sensorium::query
