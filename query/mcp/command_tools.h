// The tools that stand for a command line: `sensorium`'s own commands, and `record`.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/base/process.h"
#include "query/mcp/tool.h"
#include "query/trace/store/store.h"

namespace sensorium::mcp {

struct Settings {
  trace::Store store;
  Limits query_limits;
  Limits run_limits;
};

// One for each command with this effect. The signatures must hold their defaults.
std::vector<Tool> CommandTools(const std::vector<query::Signature>& signatures,
                               query::Effect effect, const Settings& settings);

Tool RecordTool(const Settings& settings);

// `options` are for cmake-sensorium, and `directory` is absolute.
Job RecordingJob(const Arguments& command, const Arguments& options, const std::string& directory,
                 const Settings& settings);

// The cmake-sensorium beside this program.
fs::path DriverPath();

// The words after `cmake-sensorium`, for a command that is to run in `directory`.
Arguments DriverArguments(const Arguments& command, const fs::path& directory);

// The program that the command starts, unless it is one that cmake-sensorium builds.
std::optional<std::string> ForeignProgram(const Arguments& command, const fs::path& directory);

}  // namespace sensorium::mcp
