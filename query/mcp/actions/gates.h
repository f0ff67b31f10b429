// The tools that run programs where the operator has not allowed everything.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "query/governance/receipts.h"
#include "query/mcp/actions/action.h"
#include "query/mcp/command_tools.h"

namespace sensorium::governance {

// It must outlive the tools that it makes.
class Gates {
 public:
  Gates(std::vector<Action> actions, mcp::Settings settings)
      : actions_(std::move(actions)), settings_(std::move(settings)) {}

  mcp::Tool ActionsTool() const;
  mcp::Tool ActTool();
  // Lets `record` run what the catalog, a grant or the person allows.
  mcp::Tool BehindConsent(mcp::Tool record);
  // Lets `refocus` rerun only what an action recorded, as that action.
  mcp::Tool ForActionsOnly(mcp::Tool rerun);

 private:
  mcp::Limits LimitsOf(const Action& action) const;
  mcp::Step AsAction(const Action& action, mcp::Job job);
  mcp::Step WithConsent(const mcp::Call& call, mcp::Job job) const;

  std::vector<Action> actions_;
  mcp::Settings settings_;
  // By run id, for when no receipts are written.
  std::map<std::string, RunReceipt> own_runs_;
};

}  // namespace sensorium::governance
