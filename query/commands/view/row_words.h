// Puts the rows of the page's tree into words, in blocks that the page unpacks as it needs them.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "query/commands/view/call_tree.h"
#include "query/format/source/sources.h"
#include "query/model/state/statements.h"

namespace sensorium::picture {

inline constexpr size_t kRowsPerBlock = 1024;

// What the page must know of a row without unpacking its block.
struct RowFacts {
  // page/model.js has the same numbers.
  enum Flag : uint8_t { kRaised = 1, kUnended = 2, kAbridged = 4 };

  int64_t code_id = 0;
  int64_t line = 0;       // In its parent: of a call, that of the call; or else its own.
  int64_t last_line = 0;  // Where a call ended, or the jump that followed a statement.
  int flags = 0;
};

struct RowWords {
  std::vector<RowFacts> facts;  // For each row.
  FunctionUses functions;
  int64_t abridged_rows = 0;  // They lack their whole values.
};

// Takes a block's JSON, and says how many bytes that added to the page.
using BlockSink = std::function<size_t(const std::string&)>;

// A block is `{strings, rows}`. Each row lists indexes into `strings`: its head and its tail, then
// a role, a name and a text for each whole value. Once the blocks have grown large, only a row that
// `is_evidence` has those.
RowWords WriteRowWords(query::Recording& recording, const FrameIndex& frame_index,
                       const CallTree& call_tree, const std::vector<ListedFailure>& failures,
                       const query::Statements& statements, const std::vector<bool>& is_evidence,
                       const BlockSink& sink);

}  // namespace sensorium::picture
