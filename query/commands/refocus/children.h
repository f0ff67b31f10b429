// Pairs the descendants of a run with those of its rerun, and compares each pair.

#ifndef QUERY_COMMANDS_REFOCUS_CHILDREN_H_
#define QUERY_COMMANDS_REFOCUS_CHILDREN_H_

#include <optional>
#include <string>
#include <vector>

#include "query/commands/diff/comparison.h"
#include "query/commands/refocus/licence.h"

namespace sensorium::query {

struct ChildPair {
  std::string original;
  std::string rerun;
  std::string place;
  RunComparison comparison;
  std::optional<std::string> diff_command = {};  // Unless they are the same.
};

// With a `task`, only the children that were started during that case.
std::vector<ChildPair> CheckChildren(Recording& original, Recording& rerun,
                                     const std::optional<std::string>& task, Licence& licence);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_REFOCUS_CHILDREN_H_
