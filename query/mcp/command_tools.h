// The tools that stand for a command line: `sensorium`'s own commands, and `record`.

#ifndef QUERY_MCP_COMMAND_TOOLS_H_
#define QUERY_MCP_COMMAND_TOOLS_H_

#include <string>
#include <vector>

#include "query/mcp/tool.h"
#include "query/trace/store/store.h"

namespace sensorium::mcp {

struct Settings {
  trace::Store store;
  Limits query_limits;
  Limits run_limits;
  // Called on any thread.
  std::function<std::string(const trace::StoredRun&)> content_digest;
};

// One for each command with this effect. The signatures must hold their defaults.
std::vector<Tool> CommandTools(const std::vector<query::Signature>& signatures,
                               query::Effect effect, const Settings& settings);

Tool RecordTool(const Settings& settings);

// `options` are for cmake-sensorium, and `directory` is absolute.
Job RecordingJob(const std::vector<std::string>& command, const std::vector<std::string>& options,
                 const std::string& directory, const Settings& settings);

}  // namespace sensorium::mcp

#endif  // QUERY_MCP_COMMAND_TOOLS_H_
