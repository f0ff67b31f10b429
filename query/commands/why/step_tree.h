// Grows the steps of a derivation breadth first, so that one long chain does not use up the limit.

#ifndef QUERY_COMMANDS_WHY_STEP_TREE_H_
#define QUERY_COMMANDS_WHY_STEP_TREE_H_

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "query/commands/why/derivation.h"

namespace sensorium::query {

class StepTree {
 public:
  struct Node {
    WhyStep step;
    std::vector<Node*> children;
  };

  Node& root() { return nodes_.front(); }

  // `fill` will be given a new child of `parent`. One that it leaves without a place is dropped.
  void Later(Node& parent, std::function<void(Node&)> fill) {
    pending_.emplace_back(&parent, std::move(fill));
  }

  // Each step is followed by those that it came from.
  std::vector<WhyStep> Grow(int64_t most_steps) &&;

 private:
  std::deque<Node> nodes_ = std::deque<Node>(1);
  std::deque<std::pair<Node*, std::function<void(Node&)>>> pending_;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WHY_STEP_TREE_H_
