// Turns frames and gaps into rows in call order. A walk keeps its own stack, so depth costs no
// recursion, and stops after each row, so several walks can share one budget.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "query/model/activation.h"
#include "query/model/recording.h"
#include "query/model/section.h"

namespace sensorium::query {

// Calls that were counted and not stored.
struct Gap {
  int64_t calls = 0;
};

// An event does not hold its function's name.
struct NamedEvent {
  trace::Event event;
  std::string qualname;
};
using UnframedCall = NamedEvent;

// A call that was made again and again, with the same values and the same calls under it.
struct Repetition {
  int64_t times = 0;
  int64_t period = 1;  // So many neighbouring calls took turns.
  int64_t last_frame_id = 0;
};

struct TreeRow {
  int64_t level = 0;
  std::variant<Activation, Gap, trace::Failure, UnframedCall> content;
  // What the row's place does not tell: a parent shown elsewhere, a task that its parent is not in.
  std::optional<std::string> caller = {};
  std::optional<trace::Task> enters_task = {};
  std::optional<Repetition> repetition = {};
};

// What the depth or the budget kept out of sight.
struct Hidden {
  bool Any() const { return subtrees > 0 || gaps > 0; }
  void Add(const Hidden& later);

  int64_t subtrees = 0;
  int64_t gaps = 0;
  bool is_lower_bound = false;
  trace::OptionalInt first_root;  // A frame whose subtree holds the first of it.
};

// Shared by the walks of one answer.
struct WalkBudget {
  int64_t rows = 0;
  // How many more frames may be read only to be counted as hidden. Past that the count is a lower
  // bound, which keeps the time of an answer apart from the size of the trace.
  int64_t counting = 100'000;
};

class TreeWalk {
 public:
  // Each shows `depth` levels below its top one. The arguments must outlive the walk.
  static TreeWalk OfSection(Recording& recording, const Section& section, int64_t depth,
                            WalkBudget& budget);
  static TreeWalk OfSubtree(Recording& recording, int64_t frame_id, int64_t depth,
                            WalkBudget& budget);
  static TreeWalk OfChildren(Recording& recording, const trace::Frame& parent, WalkBudget& budget);

  // The next row; nothing once the walk or the budget is at its end.
  std::optional<TreeRow> Next();

  // All that has not been shown so far; and the part of that which more rows would have shown.
  Hidden CountHidden() const;
  Hidden CountUnreached() const;

 private:
  struct Item {
    int64_t event_id = 0;  // A frame's CALL, or the event that a gap or a failure follows.
    trace::OptionalInt frame_id = {};
    int64_t gap_calls = 0;
    const trace::Failure* assertion = nullptr;
    bool is_unframed_call = false;
    std::optional<Repetition> repetition = {};
    std::optional<std::string> contents = {};  // Once it has been compared.
  };

  // The children of one frame, or the top of the walk.
  struct Level {
    trace::OptionalInt parent_id;
    const trace::Task* parent_task = nullptr;
    std::vector<Item> items;
    size_t next = 0;
    bool has_more = false;  // Than `items` holds.
    size_t foldable = 0;    // With `has_more`: so many may be folded before `items` would run out.
  };

  TreeWalk(Recording& recording, const Section* section, int64_t depth, WalkBudget& budget)
      : recording_(&recording), section_(section), depth_(depth), budget_(&budget) {}

  static Level LevelOf(std::span<const CallerIndex::Call> calls);
  static Hidden Remainder(const Level& level);
  static void SortFrom(size_t first, std::vector<Item>& items);

  const trace::Segment* SegmentOf(int64_t thread_id, int64_t event_id) const;
  const trace::Task* TaskOf(const trace::Frame& frame) const;
  bool InSection(const trace::Segment* segment) const;
  bool FrameInSection(trace::OptionalInt frame_id) const;
  size_t ListingCapacity(bool will_be_shown) const;
  void ChargeCounting(Level& level);
  void ListTopOf(const trace::Segment& segment, size_t capacity, Level& level);
  void ListAssertions(const std::function<bool(const trace::Failure&)>& belongs,
                      Level& level) const;
  Level ListChildren(int64_t frame_id, bool will_be_shown);
  std::string ContentsOf(const Item& item);
  bool AreAlike(Item& first, Item& later);
  void FoldRepeats(Level& level);
  TreeRow RowOfUnframed(int64_t event_id);
  TreeRow Enter(const trace::Frame& frame);

  Recording* recording_;
  const Section* section_;  // Null if every descendant belongs.
  int64_t depth_;
  bool folds_ = true;
  WalkBudget* budget_;
  std::vector<Level> stack_;
  Hidden below_depth_;
};

}  // namespace sensorium::query
