// A Model Context Protocol server on stdin and stdout. One thread does everything and never waits
// for a child, so a cancellation or a ping is handled during any call.

#pragma once

#include <vector>

#include "query/mcp/audit.h"
#include "query/mcp/tool.h"

namespace sensorium::mcp {

// Returns at the end of stdin or at a signal to end, once every child has ended.
void Serve(std::vector<Tool> tools, const Audit& audit);

}  // namespace sensorium::mcp
