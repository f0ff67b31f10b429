// Chooses the rows of a tree that is too large for the page.

#ifndef QUERY_COMMANDS_VIEW_THINNING_H_
#define QUERY_COMMANDS_VIEW_THINNING_H_

#include <cstdint>
#include <vector>

#include "query/commands/view/call_tree.h"

namespace sensorium::picture {

struct Thinning {
  int64_t rows_left_out = 0;
  std::vector<bool> is_evidence;  // For each row that remains: it bears on a failure.
};

// Keeps about `most` rows, each with all of its callers, and puts a kOmitted row in the place of
// each run of the others. Sections, failures and the `cited` rows always stay. Then come the rows
// just before each failure, focused calls from the last back, the rest of the sections that hold a
// failure, and the other rows from the shallowest down.
Thinning Thin(CallTree& call_tree, const FrameIndex& frame_index, const std::vector<Index>& cited,
              int64_t most);

}  // namespace sensorium::picture

#endif  // QUERY_COMMANDS_VIEW_THINNING_H_
