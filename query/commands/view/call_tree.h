// The page's call tree: the sections of `tree`, with each frame's raises and statements among its
// calls, as one list in the order in which it reads.

#pragma once

#include <cstdint>
#include <vector>

#include "query/format/picture/failure_list.h"
#include "query/format/picture/frame_index.h"

namespace sensorium::picture {

struct Row {
  // page/model.js has the same numbers.
  enum class Kind : uint8_t { kSection, kCall, kStatement, kEvent, kGap, kFailure, kOmitted };

  Kind kind = Kind::kSection;
  Index parent = kNone;
  Index level = 0;
  // An index into the sections, frames, events or failures; how many calls or rows are not there.
  int64_t subject = 0;
  int64_t event_id = 0;  // Its own, or the one that it follows.
};

// A task, or one thread's other work.
struct CallTreeSection {
  const trace::Task* task = nullptr;
  int64_t thread_id = 0;
  int64_t calls = 0;  // With those that were not stored.
};

struct CallTree {
  static CallTree Of(query::Recording& recording, const FrameIndex& frame_index,
                     const std::vector<ListedFailure>& failures);

  // For each of `count` subjects of this kind, its row or kNone.
  std::vector<Index> RowsOf(Row::Kind kind, size_t count) const;

  std::vector<CallTreeSection> sections;
  std::vector<Row> rows;  // Each is followed by its descendants.
};

// What became of a tree that was too large for the page.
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
