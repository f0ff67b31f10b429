// The stored calls of one stream up to its first gap, with a hash in place of their values.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "query/commands/diff/steps.h"

namespace sensorium::query {

struct CallNode {
  int64_t frame_id = 0;
  int64_t key = 0;
  size_t arguments = 0;
  std::optional<size_t> result = {};  // If its RETURN lies before the gap.
  trace::ClosedBy closed_by = trace::ClosedBy::kOpen;
  // Indexes. The first node stands for the stream and is no call, so 0 is none.
  uint32_t first_child = 0;
  uint32_t last_child = 0;
  uint32_t next_sibling = 0;
};

struct CallForest {
  // After a gap nothing says which of a function's calls a stored one is.
  static CallForest Read(const StreamView& view, size_t most_calls);

  std::vector<CallNode> nodes = {CallNode()};  // In the order of their calls.
  bool is_whole = true;
};

}  // namespace sensorium::query
