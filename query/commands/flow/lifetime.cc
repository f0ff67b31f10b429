#include "query/commands/flow/lifetime.h"

namespace sensorium::query {

Lifetime Lifetime::Of(trace::Reader& reader, int64_t oid) {
  Lifetime life;
  if (!reader.has_cpp_tables()) return life;
  trace::Statement& own = reader.Cached(
      "SELECT type, size, constructed_event_id, destroyed_event_id, address FROM cpp_objects"
      " WHERE oid = ?");
  if (!own.With(oid).Step()) return life;
  life.type = own.Text(0);
  life.size = own.Int(1);
  life.constructed_event = own.OptionalInt(2);
  life.destroyed_event = own.OptionalInt(3);
  const int64_t address = own.Int(4);

  trace::Statement& other = reader.Cached(
      "SELECT oid, type, address, constructed_event_id, destroyed_event_id FROM cpp_objects"
      " WHERE oid <> ?1 AND address <= ?2 AND address + size >= ?2 + ?3"
      " AND constructed_event_id IS NOT NULL");
  for (other.With(oid, address, life.size); other.Step();) {
    if (other.Int(2) == address) life.successors.emplace(other.Int(3), other.Text(1));
    const trace::OptionalInt ended = other.OptionalInt(4);
    if (other.Int(3) < life.constructed_event && (!ended || ended > life.constructed_event)) {
      life.offsets_in_owners.emplace(other.Int(0), address - other.Int(2));
    }
  }
  return life;
}

// A gap is noted when its thread next stores a row, so another thread's may have begun much
// earlier.
bool WereCallsLeftOut(trace::Reader& reader, int64_t from_event, int64_t to_event) {
  return reader
      .Cached(
          "SELECT 1 FROM cpp_gaps g JOIN cpp_segments s ON s.id = g.segment_id"
          " WHERE g.after_event_id >= ?1 AND (g.after_event_id < ?2 OR"
          " (s.thread_id <> (SELECT thread_id FROM events WHERE id = ?2)"
          " AND (ifnull(s.first_event_id, 0) <= ?2"
          " OR s.task_id IS (SELECT task_id FROM events WHERE id = ?2)))) LIMIT 1")
      .With(from_event, to_event)
      .Step();
}

}  // namespace sensorium::query
