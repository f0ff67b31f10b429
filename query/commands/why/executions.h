// Joins a recorded call to the run of the statement that made it, and to that statement's places.

#ifndef QUERY_COMMANDS_WHY_EXECUTIONS_H_
#define QUERY_COMMANDS_WHY_EXECUTIONS_H_

#include <vector>

#include "query/commands/why/call_sites.h"
#include "query/commands/why/source_places.h"

namespace sensorium::query {

// One run of a statement.
struct Execution {
  const FrameHistory* history = nullptr;
  const SourceStatement* statement = nullptr;
  FrameHistory::Moment moment;
  int64_t end_event = 0;

  int64_t start_event() const {
    return moment.rows_before == 0 ? history->frame().call_event_id
                                   : history->rows()[moment.rows_before - 1].event_id;
  }
};

// The statement that was running in the caller; it has no row if it never completed.
Execution CallingStatement(const Statements& statements, const FrameHistory& caller,
                           const Activation& call);

// The names by which a callee knows a place of its caller's.
std::vector<NamedPlace> AliasesIn(Recording& recording, const Execution& run,
                                  const Activation& call, const NamedPlace& place);

// What the call's RETURN says of a place that overlaps this one, or null.
const trace::Value* ChangeOf(const Activation& call, const Place& place);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WHY_EXECUTIONS_H_
