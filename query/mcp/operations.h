// Runs that go on after their call has been answered, but not after the server ends.

#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "query/mcp/audit.h"

namespace sensorium::mcp {

class Operations {
 public:
  explicit Operations(const Audit& audit) : audit_(audit) {}

  // Gives each executing tool the field `defer`. If there is one, adds the two tools that follow
  // such a call.
  void Offer(std::vector<Tool>& tools);

  void Watch(std::vector<pollfd>& events) const;
  void Advance();
  void Stop();
  bool IsBusy() const { return Running() > 0; }

 private:
  struct Operation {
    std::string id;
    Call call;
    std::unique_ptr<Execution> execution;  // Null once it has a result.
    Outcome result = {};
  };
  using Handle = std::shared_ptr<Operation>;

  size_t Running() const;
  Step Start(const Call& call, Job job);
  Step Follow(const Call& call, bool cancels);

  const Audit& audit_;
  std::list<Handle> operations_;  // Oldest first.
};

}  // namespace sensorium::mcp
