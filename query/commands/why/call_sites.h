// Pairs the calls that a statement spells with the frames that they opened.

#ifndef QUERY_COMMANDS_WHY_CALL_SITES_H_
#define QUERY_COMMANDS_WHY_CALL_SITES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "query/model/activation.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// The first few stored calls that a frame itself made between two events.
std::vector<Activation> CallsBetween(trace::Reader& reader, int64_t frame_id, int64_t after_event,
                                     int64_t before_event);

bool WereCallsCountedBetween(trace::Reader& reader, int64_t frame_id, int64_t after_event,
                             int64_t before_event);

// By its line and the last part of its name, which a virtual call keeps.
bool MayHaveOpened(const SourceStatement::Call& call, const Activation& activation);

// The places that the call read for one of the activation's parameters; null if that is not known.
const std::vector<std::string>* ReadsFor(const SourceStatement::Call& call,
                                         const Activation& activation,
                                         const std::string& parameter);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WHY_CALL_SITES_H_
