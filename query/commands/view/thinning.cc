// Chooses the rows of a tree that is too large for the page.

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "query/commands/view/call_tree.h"

namespace sensorium::picture {
namespace {

using Kind = Row::Kind;

// As many as the recorder rescues at a failure.
constexpr Index kRowsBeforeFailure = 2000;

class Chooser {
 public:
  explicit Chooser(const std::vector<Row>& rows) : rows_(rows), is_kept_(rows.size()) {}

  const std::vector<bool>& is_kept() const { return is_kept_; }
  int64_t count() const { return count_; }

  // False, and nothing is kept, if the row and its callers would bring the count past `most`.
  bool Keep(Index row, int64_t most = std::numeric_limits<int64_t>::max()) {
    int64_t needed = 0;
    for (Index at = row; at != kNone && !is_kept_[at]; at = rows_[at].parent) {
      if (++needed > most - count_) return false;
    }
    for (Index at = row; at != kNone && !is_kept_[at]; at = rows_[at].parent) is_kept_[at] = true;
    count_ += needed;
    return true;
  }

  // Goes back from each of `cursors` within its section. They take turns, a row each.
  void KeepBefore(std::vector<Index> cursors, Index steps, int64_t most) {
    for (; steps > 0 && !cursors.empty(); --steps) {
      std::erase_if(cursors, [&](Index row) {
        return rows_[row].kind == Kind::kSection || !Keep(row - 1, most);
      });
      for (Index& row : cursors) --row;
    }
  }

 private:
  const std::vector<Row>& rows_;
  std::vector<bool> is_kept_;
  int64_t count_ = 0;
};

bool IsFocused(const Row& row, const FrameIndex& frame_index) {
  return row.kind == Kind::kStatement ||
         (row.kind == Kind::kCall && frame_index.frames()[row.subject].has_statements);
}

void KeepShallowest(const std::vector<Row>& rows, int64_t most, Chooser& chooser) {
  std::vector<Index> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  // A gap goes with its frame, which would otherwise seem to have made no calls but stored ones.
  std::ranges::sort(order, {}, [&](Index index) {
    return std::tuple(rows[index].level, rows[index].kind != Kind::kGap, index);
  });
  for (const Index index : order) {
    if (!chooser.Keep(index, most)) return;
  }
}

Thinning Cut(std::vector<Row>& rows, const std::vector<bool>& is_kept,
             const std::vector<bool>& is_evidence) {
  Thinning thinning;
  std::vector<Row> left;
  std::vector<Index> moved_to(rows.size(), kNone);
  for (Index index = 0; index < std::ssize(rows); ++index) {
    Row row = rows[index];
    if (row.parent != kNone) row.parent = moved_to[row.parent];
    if (is_kept[index]) {
      moved_to[index] = std::ssize(left);
      left.push_back(row);
    } else {
      ++thinning.rows_left_out;
      const bool joins_run = row.parent == kNone || (left.back().kind == Kind::kOmitted &&
                                                     left.back().parent == row.parent);
      if (!joins_run) left.push_back({Kind::kOmitted, row.parent, row.level, 0, row.event_id});
      ++left.back().subject;
    }
    thinning.is_evidence.resize(left.size(), is_evidence[index]);
  }
  rows = std::move(left);
  return thinning;
}

}  // namespace

Thinning Thin(CallTree& call_tree, const FrameIndex& frame_index, const std::vector<Index>& cited,
              int64_t most) {
  const std::vector<Row>& rows = call_tree.rows;
  Chooser chooser(rows);
  std::vector<Index> failures;
  std::vector<Index> last_failures;  // Of each section.
  for (Index index = 0, section = 0; index < std::ssize(rows); ++index) {
    if (rows[index].kind == Kind::kSection) chooser.Keep(section = index);
    if (rows[index].kind != Kind::kFailure) continue;
    chooser.Keep(index);
    failures.push_back(index);
    if (last_failures.empty() || last_failures.back() < section) last_failures.push_back(index);
    last_failures.back() = index;
  }
  for (const Index row : cited) chooser.Keep(row);
  chooser.KeepBefore(failures, kRowsBeforeFailure, most);
  const std::vector<bool> is_evidence = chooser.is_kept();
  if (std::ssize(rows) <= most) return {0, is_evidence};

  // Each claim leaves a part of what there is to those after it.
  const auto share = [&] { return chooser.count() + ((most - chooser.count()) * 2 / 3); };
  const int64_t for_focus = share();
  for (Index index = std::ssize(rows) - 1; index >= 0; --index) {
    if (IsFocused(rows[index], frame_index) && !chooser.Keep(index, for_focus)) break;
  }
  chooser.KeepBefore(last_failures, std::numeric_limits<Index>::max(), share());
  KeepShallowest(rows, most, chooser);
  return Cut(call_tree.rows, chooser.is_kept(), is_evidence);
}

}  // namespace sensorium::picture
