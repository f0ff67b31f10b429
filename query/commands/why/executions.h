// Joins a recorded call to the run of the statement that made it, and to that statement's places.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/commands/why/source_places.h"
#include "query/model/activation.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// The first few stored calls that a frame itself made between two events.
std::vector<Activation> CallsBetween(trace::Reader& reader, int64_t frame_id, int64_t after_event,
                                     int64_t before_event);

// By its line and the last part of its name, which a virtual call keeps.
bool MayHaveOpened(const SourceStatement::Call& call, const Activation& activation);

// The places that the call read for one of the activation's parameters; null if that is not known.
const std::vector<std::string>* ReadsFor(const SourceStatement::Call& call,
                                         const Activation& activation,
                                         const std::string& parameter);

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
