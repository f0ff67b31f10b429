#ifndef QUERY_COMMANDS_ALL_H_
#define QUERY_COMMANDS_ALL_H_

#include <memory>
#include <vector>

#include "query/command/command.h"

namespace sensorium::query {

// Each with its defaults.
std::vector<std::unique_ptr<Command>> AllCommands();

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_ALL_H_
