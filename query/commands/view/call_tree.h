// The page's call tree: the sections of `tree`, with each frame's raises and statements among its
// calls, as one list in the order in which it reads.

#ifndef QUERY_COMMANDS_VIEW_CALL_TREE_H_
#define QUERY_COMMANDS_VIEW_CALL_TREE_H_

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

}  // namespace sensorium::picture

#endif  // QUERY_COMMANDS_VIEW_CALL_TREE_H_
