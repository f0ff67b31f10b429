// How cmake-sensorium records a command, which a caller may write as they would without it.

#ifndef QUERY_MCP_DRIVER_COMMAND_H_
#define QUERY_MCP_DRIVER_COMMAND_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "query/base/programs.h"

namespace sensorium::mcp {

// The cmake-sensorium beside this program.
std::filesystem::path DriverPath();

// The words after `cmake-sensorium`, for a command that is to run in `directory`.
std::vector<std::string> DriverArguments(const std::vector<std::string>& command,
                                         const std::filesystem::path& directory);

// The program that the command starts, unless it is one that cmake-sensorium builds.
std::optional<std::string> ForeignProgram(const std::vector<std::string>& command,
                                          const std::filesystem::path& directory);

}  // namespace sensorium::mcp

#endif  // QUERY_MCP_DRIVER_COMMAND_H_
