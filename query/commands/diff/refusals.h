// The reasons why two runs cannot be compared.

#ifndef QUERY_COMMANDS_DIFF_REFUSALS_H_
#define QUERY_COMMANDS_DIFF_REFUSALS_H_

#include <string>
#include <vector>

#include "query/commands/diff/side.h"

namespace sensorium::query {

// All that hold, whatever part of the runs is asked about.
std::vector<std::string> ReasonsNotToCompare(const Side& a, const Side& b);

// The tasks with this name. If that is none, or several and those are not wanted, `reasons` says
// so.
std::vector<Stream> SelectTasks(const Side& side, const char* label, const std::string& name,
                                bool allow_several, std::vector<std::string>& reasons);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DIFF_REFUSALS_H_
