// Runs that go on after their call has been answered.

#ifndef QUERY_MCP_ACTIONS_OPERATIONS_H_
#define QUERY_MCP_ACTIONS_OPERATIONS_H_

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "query/mcp/server.h"

namespace sensorium::governance {

class Operations final : public mcp::Background {
 public:
  explicit Operations(const mcp::Audit& audit) : audit_(audit) {}

  // Gives each executing tool the field `defer`, and adds the two tools that follow such a call.
  void Offer(std::vector<mcp::Tool>& tools);

  void Watch(std::vector<pollfd>& events) const override;
  void Advance() override;
  void Stop() override;
  bool IsBusy() const override { return Running() > 0; }

 private:
  struct Operation {
    std::string id;
    mcp::Call call;
    std::unique_ptr<mcp::Execution> execution;  // Null once it has a result.
    mcp::Outcome result = {};
  };
  using Handle = std::shared_ptr<Operation>;

  size_t Running() const;
  mcp::Step Start(const mcp::Call& call, mcp::Job job);
  mcp::Step Follow(const mcp::Call& call, bool cancels);

  const mcp::Audit& audit_;
  std::list<Handle> operations_;  // Oldest first.
};

}  // namespace sensorium::governance

#endif  // QUERY_MCP_ACTIONS_OPERATIONS_H_
