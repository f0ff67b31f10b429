#include "query/model/tables/reader.h"

#include <algorithm>
#include <charconv>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sensorium::trace {
namespace {

constexpr char kSelectEvents[] =
    "SELECT id, ts_ns, thread_id, kind, frame_id, code_id, line, task_id, payload FROM events ";

// No recorder comes near this. Ignoring larger ids keeps arithmetic on them from overflowing.
constexpr int64_t kMaxFrameId = int64_t{1} << 60;

Code CodeIn(const CodeObjectRow& row) {
  return {row.id, std::string(row.file), std::string(row.qualname), row.firstlineno};
}

}  // namespace

ClosedBy ParseClosedBy(std::string_view text) {
  if (text == "return") return ClosedBy::kReturn;
  return text == "unwind" ? ClosedBy::kUnwind : ClosedBy::kOpen;
}

bool IsSameException(const Exception& a, const Exception& b) {
  if (a.serial || b.serial) return a.serial == b.serial;
  return std::tie(a.type, a.message, a.oid) == std::tie(b.type, b.message, b.oid);
}

bool WasThrownInto(const Frame& frame, const std::optional<Event>& last_suspension) {
  if (frame.closed_by != ClosedBy::kUnwind || !frame.unwound_by || !last_suspension) return false;
  const std::optional<Exception>& thrown = last_suspension->payload.exception;
  return last_suspension->kind == EventKind::kResume && thrown && thrown->serial &&
         thrown->serial == frame.unwound_by->serial;
}

const char* EndingByThrowIn(const std::string& type) {
  if (type == "CancelledError") return "cancelled";
  return type == "GeneratorExit" ? "abandoned" : "unwound";
}

Query Reader::Select(std::string_view sql) {
  auto idle = idle_.find(sql);
  if (idle == idle_.end()) idle = idle_.try_emplace(std::string(sql)).first;
  if (idle->second.empty()) return {new Statement(database().Prepare(sql)), {&idle->second}};
  Query query(idle->second.back().release(), {&idle->second});
  idle->second.pop_back();
  return query;
}

Query Reader::Select(std::string select, std::initializer_list<Condition> conditions,
                     std::string_view rest) {
  select += " WHERE 1";
  for (const Condition& condition : conditions) {
    if (condition.value) absl::StrAppend(&select, " AND ", condition.sql);
  }
  Query query = Select(select.append(" ").append(rest));
  for (int index = 0; const Condition& condition : conditions) {
    if (condition.value) query->Bind(++index, condition.value);
  }
  return query;
}

Rows<GapRow> Reader::Gaps(const GapFilter& filter) {
  return Where<GapRow>({{"segment_id = ?", filter.segment_id},
                        {"frame_id = ?", filter.frame_id},
                        {"after_event_id >= ?", filter.from_event},
                        {"after_event_id < ?", filter.before_event}});
}

Rows<CountRow> Reader::Counts(OptionalInt task_id, OptionalInt code_id) {
  return Where<CountRow>({{"task_id = ?", task_id}, {"code_id = ?", code_id}});
}

std::map<std::string, std::string> Reader::OutputByStream() {
  std::map<std::string, std::string> output;
  for (const OutputRow& row : All<OutputRow>()) output[std::string(row.stream)].append(row.data);
  return output;
}

Rows<FailureFrameRow> Reader::FramesAtFailures(OptionalInt frame_id) {
  return Where<FailureFrameRow>({{"frame_id = ?", frame_id}}, "ORDER BY failure_id");
}

Rows<ObjectRow> Reader::ObjectsAround(const ObjectRow& object) {
  return Where<ObjectRow>({{"oid <> ?", object.oid},
                           {"address <= ?2", object.address},
                           {"address + size >= ?2 + ?", object.size}});
}

// A gap is noted when its thread next stores a row, so another thread's may have begun much
// earlier.
bool Reader::WereCallsLeftOut(int64_t from_event, int64_t to_event) {
  return Cached(
             "SELECT 1 FROM cpp_gaps g JOIN cpp_segments s ON s.id = g.segment_id"
             " WHERE g.after_event_id >= ?1 AND (g.after_event_id < ?2 OR"
             " (s.thread_id <> (SELECT thread_id FROM events WHERE id = ?2)"
             " AND (ifnull(s.first_event_id, 0) <= ?2"
             " OR s.task_id IS (SELECT task_id FROM events WHERE id = ?2)))) LIMIT 1")
      .With(from_event, to_event)
      .Step();
}

Statement& Reader::Cached(std::string_view sql) {
  auto statement = statements_.find(sql);
  if (statement == statements_.end()) {
    statement = statements_.emplace(sql, database().Prepare(sql)).first;
  }
  return statement->second;
}

const std::map<int64_t, Code>& Reader::AllCode() {
  if (!std::exchange(has_all_code_, true)) {
    for (const CodeObjectRow& row : All<CodeObjectRow>()) code_.emplace(row.id, CodeIn(row));
  }
  return code_;
}

const Code& Reader::CodeOf(int64_t id) {
  const auto [code, is_new] = code_.try_emplace(id);
  if (is_new) {
    if (const std::optional<CodeObjectRow> row = Find<CodeObjectRow>(id)) {
      code->second = CodeIn(*row);
    } else {
      database().ReportDamage(absl::StrCat("code object ", id, " is missing"));
    }
  }
  return code->second;
}

std::optional<Frame> Reader::FindFrame(OptionalInt id) {
  if (!id) return std::nullopt;
  Statement& row = Cached(
      "SELECT parent_id, code_id, call_event_id, return_event_id, depth, thread_id, closed_by,"
      " unwind_exc, kind FROM frames WHERE id = ?");
  if (!row.With(id).Step()) return std::nullopt;
  Frame frame;
  frame.id = *id;
  // A parent is always older than its child. Believing anything else could lead round in circles.
  if (const OptionalInt parent = row.OptionalInt(0); parent < id) frame.parent_id = parent;
  frame.code_id = row.Int(1);
  frame.call_event_id = row.Int(2);
  frame.return_event_id = row.OptionalInt(3);
  frame.depth = row.Int(4);
  frame.thread_id = row.Int(5);
  frame.closed_by = ParseClosedBy(row.Text(6));
  if (!row.Text(7).empty() && row.Text(7) != "null") {
    frame.unwound_by = DecodeException(row.Text(7));
    if (!frame.unwound_by) database().ReportDamage(absl::StrCat("bad JSON in f", *id));
  }
  frame.kind = row.OptionalText(8).value_or("function");
  return frame;
}

std::optional<Event> Reader::FindEvent(OptionalInt id) {
  if (!id) return std::nullopt;
  static const std::string kSql = absl::StrCat(kSelectEvents, "WHERE id = ?");
  return FirstEventOf(Cached(kSql).With(id));
}

EventKind Reader::KindOf(std::string_view name, int64_t event_id) {
  const std::optional<EventKind> kind = ParseEnum<EventKind>(name);
  if (!kind) database().ReportDamage(absl::StrCat("e", event_id, " is of no known kind"));
  return kind.value_or(EventKind::kLine);
}

std::optional<Event> Reader::FirstEventOf(Statement& row) {
  if (!row.Step()) return std::nullopt;
  const int64_t id = row.Int(0);
  return Event{id,
               row.Int(1),
               row.Int(2),
               KindOf(row.Text(3), id),
               row.OptionalInt(4),
               row.OptionalInt(5),
               row.OptionalInt(6),
               row.OptionalInt(7),
               ReadPayload(row.Text(8), 'e', id)};
}

std::optional<Event> Reader::LastSuspension(int64_t frame_id) {
  // The `+` keeps SQLite from another recorder's index on the kind.
  static const std::string kSql =
      absl::StrCat(kSelectEvents, "WHERE frame_id = ? AND ", kInnerEventCondition,
                   " AND +kind IN ('YIELD', 'RESUME') ORDER BY id DESC LIMIT 1");
  return FirstEventOf(Cached(kSql).With(frame_id));
}

std::string_view Reader::JsonOf(std::string_view stored) {
  if (!stored.starts_with('#')) return stored;
  int64_t string_id = 0;
  std::from_chars(stored.begin() + 1, stored.end(), string_id);
  Statement& row = Cached("SELECT body FROM strings WHERE id = ?").With(string_id);
  return row.Step() ? row.Text(0) : stored;
}

Payload Reader::ReadPayload(std::string_view stored, char owner_letter, int64_t owner_id) {
  Payload payload;
  if (!DecodePayloadInto(JsonOf(stored), payload)) {
    database().ReportDamage(absl::StrCat("bad JSON in ", std::string(1, owner_letter), owner_id));
    payload = {};
  }
  return payload;
}

int64_t Reader::FirstFrameFrom(int64_t event_id) {
  // Frames are numbered in the order of their calls, so bisection stands in for an index.
  Statement& call_of = Cached("SELECT call_event_id FROM frames WHERE id >= ? ORDER BY id LIMIT 1");
  int64_t low = 1;
  int64_t high = std::min(FrameCount(), kMaxFrameId) + 1;
  while (low < high) {
    const int64_t middle = low + ((high - low) / 2);
    if (call_of.With(middle).Step() && call_of.Int(0) < event_id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace sensorium::trace
