#include "test/runner/trace_invariants.h"

#include <sqlite3.h>

#include <utility>

namespace sensorium::test {
namespace {

// Each query finds what breaks its rule.
constexpr std::pair<const char*, const char*> kRules[] = {
    {"event ids count from 1",
     "SELECT 1 FROM (SELECT count(*) AS n, max(id) AS last FROM events) WHERE n != last"},
    {"a frame lies one level under an earlier parent",
     "SELECT 1 FROM frames AS child LEFT JOIN frames AS parent ON parent.id = child.parent_id "
     "WHERE child.depth != coalesce(parent.depth + 1, 0) OR parent.id >= child.id"},
    {"each CALL opens one frame",
     "SELECT 1 FROM events LEFT JOIN frames ON call_event_id = events.id "
     "WHERE (events.kind = 'CALL') != (frames.id IS NOT NULL)"},
    {"a frame has a RETURN or a row that says how far it came",
     "SELECT 1 FROM frames LEFT JOIN cpp_frame_ends ON frame_id = id "
     "WHERE (return_event_id IS NULL) = (frame_id IS NULL)"},
    {"payloads are JSON",
     "SELECT 1 FROM events WHERE payload NOT LIKE '#%' AND NOT json_valid(payload) "
     "UNION SELECT 1 FROM strings WHERE NOT json_valid(body)"},
    // A gap also counts a coroutine's resumptions.
    {"a segment's calls are stored or lie in a gap",
     "SELECT 1 FROM cpp_segments LEFT JOIN "
     "(SELECT segment_id, sum(calls) AS left_out FROM cpp_gaps GROUP BY 1) ON segment_id = id "
     "WHERE calls != stored_calls + coalesce(left_out, 0) "
     "AND NOT EXISTS (SELECT 1 FROM frames WHERE kind = 'coroutine') "
     "AND (SELECT value FROM meta WHERE key = 'incomplete') = 'false'"},
};

}  // namespace

std::vector<std::string> BrokenInvariants(const std::filesystem::path& trace) {
  std::vector<std::string> broken;
  sqlite3* database = nullptr;
  sqlite3_open_v2(trace.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  for (const auto& [rule, query] : kRules) {
    const auto stop_at_a_row = [](void*, int, char**, char**) { return 1; };
    if (sqlite3_exec(database, query, stop_at_a_row, nullptr, nullptr) != SQLITE_OK) {
      broken.push_back(std::string(rule) + " (" + sqlite3_errmsg(database) + ")");
    }
  }
  sqlite3_close(database);
  return broken;
}

}  // namespace sensorium::test
