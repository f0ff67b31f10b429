// Reads the file that `--actions` names. docs/governed-execution.md gives its format.

#ifndef QUERY_MCP_ACTIONS_ACTION_CATALOG_H_
#define QUERY_MCP_ACTIONS_ACTION_CATALOG_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "query/mcp/actions/action.h"

namespace sensorium::governance {

// An error names the file, the entry and the field.
absl::StatusOr<std::vector<Action>> ReadActionCatalog(const std::filesystem::path& file);

}  // namespace sensorium::governance

#endif  // QUERY_MCP_ACTIONS_ACTION_CATALOG_H_
