#include "query/commands/diff/case_roots.h"

namespace sensorium::query {

CaseRoots CaseRoots::Of(Side& side, const Stream& task) {
  trace::Statement row = side.reader().database().Prepare(
      side.hashes_all_calls()
          ? "SELECT f.code_id, f.call_event_id, f.return_event_id FROM cpp_roots r"
            " CROSS JOIN frames f ON f.id = r.frame_id WHERE r.segment_id = ?1"
          : "SELECT f.code_id, f.call_event_id, f.return_event_id FROM frames f"
            " CROSS JOIN events e ON e.id = f.call_event_id WHERE e.task_id = ?1 AND NOT EXISTS"
            " (SELECT 1 FROM frames p CROSS JOIN events c ON c.id = p.call_event_id"
            "  WHERE p.id = f.parent_id AND c.task_id = ?1)");
  CaseRoots roots;
  for (const Stretch& stretch : side.StretchesOf(task)) {
    for (row.With(stretch.segment != nullptr ? stretch.segment->id : task.id); row.Step();) {
      roots.qualnames.insert(side.reader().CodeOf(row.Int(0)).qualname);
      roots.event_ids.insert(row.Int(1));
      if (const trace::OptionalInt end = row.OptionalInt(2)) roots.event_ids.insert(*end);
    }
  }
  return roots;
}

}  // namespace sensorium::query
