#include "query/commands/why/step_tree.h"

namespace sensorium::query {

std::vector<WhyStep> StepTree::Grow(int64_t most_steps) && {
  for (; !pending_.empty(); pending_.pop_front()) {
    Node& parent = *pending_.front().first;
    if (std::ssize(nodes_) >= most_steps) {
      ++parent.step.unexplored;
      continue;
    }
    Node& node = nodes_.emplace_back();
    node.step.level = parent.step.level + 1;
    pending_.front().second(node);
    if (node.step.place.empty()) {
      nodes_.pop_back();
    } else {
      parent.children.push_back(&node);
    }
  }
  std::vector<WhyStep> steps;
  for (std::vector<Node*> stack = {&root()}; !stack.empty();) {
    Node& node = *stack.back();
    stack.pop_back();
    stack.insert(stack.end(), node.children.rbegin(), node.children.rend());
    steps.push_back(std::move(node.step));
  }
  return steps;
}

}  // namespace sensorium::query
