// The walk lists one level at a time: a frame's children, the gaps and the failed assertions among
// them, merged by event id. A level holds a little more than can be shown, so what is hidden can be
// counted without reading all of a trace. Before an item is shown, the calls that follow it are
// compared with it event by event, and a run of equal ones is folded into its first turn.
//
// The awkward case is a frame such as `main`, whose children lie in many sections. A listing skips
// those of other sections, and after many of them leaps to the end of their segment. A trace
// without segments has no index on a frame's parent, so it is walked by a CallerIndex.

#include "query/model/tree_walk.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>

#include "query/base/check.h"

namespace sensorium::query {
namespace {

// Hidden siblings are counted exactly up to this many, whatever is left of the budget.
constexpr int64_t kAlwaysCounted = 1000;

// After this many frames that belong elsewhere, a listing leaps over the rest of their run.
constexpr int64_t kSkipsBeforeLeap = 1000;

constexpr size_t kFewestRepeats = 4;
constexpr size_t kLongestPeriod = 4;
constexpr int64_t kMostEventsFolded = 400;

// Adds what `read` makes of each row until `capacity` are in. True if rows were left over.
template <typename Item, typename Read>
bool Collect(trace::Statement& rows, size_t capacity, std::vector<Item>& items, const Read& read) {
  for (size_t added = 0; rows.Step();) {
    const std::optional<Item> item = read(rows);
    if (!item) continue;
    if (added++ == capacity) return true;
    items.push_back(*item);
  }
  return false;
}

// 0 for a coroutine, between whose callees other frames make calls.
int64_t LastCalleeOfFunction(trace::Reader& reader, int64_t frame_id) {
  trace::Statement& last = reader.Cached(
      "SELECT (SELECT max(id) FROM frames WHERE parent_id = ?1) FROM frames"
      " WHERE id = ?1 AND kind = 'function'");
  return last.With(frame_id).Step() ? last.Int(0) : 0;
}

}  // namespace

void Hidden::Add(const Hidden& later) {
  subtrees += later.subtrees;
  gaps += later.gaps;
  is_lower_bound |= later.is_lower_bound;
  if (!first_root) first_root = later.first_root;
}

TreeWalk TreeWalk::OfSection(Recording& recording, const Section& section, int64_t depth,
                             WalkBudget& budget) {
  if (!recording.reader().has_cpp_tables()) {
    TreeWalk walk(recording, nullptr, depth, budget);
    walk.stack_.emplace_back(LevelOf(section.roots)).parent_task = section.task;
    return walk;
  }
  TreeWalk walk(recording, &section, depth, budget);
  Level top;
  const size_t capacity = walk.ListingCapacity(/*will_be_shown=*/true);
  for (const trace::Segment* segment : section.segments) {
    if (top.has_more) break;
    walk.ListTopOf(*segment, capacity - std::min(capacity, top.items.size()), top);
  }
  walk.ChargeCounting(top);
  walk.stack_.push_back(std::move(top));
  return walk;
}

TreeWalk TreeWalk::OfSubtree(Recording& recording, int64_t frame_id, int64_t depth,
                             WalkBudget& budget) {
  TreeWalk walk(recording, nullptr, depth, budget);
  walk.stack_.emplace_back().items.push_back({.frame_id = frame_id});
  return walk;
}

TreeWalk TreeWalk::OfChildren(Recording& recording, const trace::Frame& parent,
                              WalkBudget& budget) {
  TreeWalk walk(recording, nullptr, /*depth=*/0, budget);
  walk.folds_ = false;
  walk.stack_.push_back(walk.ListChildren(parent.id, /*will_be_shown=*/true));
  walk.stack_.back().parent_task = walk.TaskOf(parent);
  return walk;
}

std::optional<TreeRow> TreeWalk::Next() {
  while (budget_->rows > 0 && !stack_.empty()) {
    Level& level = stack_.back();
    if (level.next == level.items.size()) {
      stack_.pop_back();
      continue;
    }
    FoldRepeats(level);
    SENSORIUM_DCHECK(level.next < level.items.size());
    const Item item = level.items[level.next++];
    const std::optional<trace::Frame> frame = recording_->reader().FindFrame(item.frame_id);
    if (item.frame_id && !frame) continue;
    --budget_->rows;
    if (item.assertion != nullptr) return TreeRow{std::ssize(stack_) - 1, *item.assertion};
    if (item.is_unframed_call) return RowOfUnframed(item.event_id);
    if (!frame) return TreeRow{std::ssize(stack_) - 1, Gap{item.gap_calls}};
    TreeRow row = Enter(*frame);
    row.repetition = item.repetition;
    return row;
  }
  return std::nullopt;
}

// All the events of a call as one text. Empty for what is never folded: a call that did not return,
// is long, or has a gap or a failure inside it.
std::string TreeWalk::ContentsOf(const Item& item) {
  trace::Reader& reader = recording_->reader();
  const std::optional<trace::Frame> frame = reader.FindFrame(item.frame_id);
  const int64_t end = frame ? frame->return_event_id.value_or(0) : 0;
  if (!frame || end == 0 || frame->kind != "function" || end - item.event_id > kMostEventsFolded)
    return "";
  const std::vector<trace::Failure>& failures = recording_->outline().failures();
  const auto failure =
      std::ranges::lower_bound(failures, item.event_id, {}, &trace::Failure::after_event_id);
  if (failure != failures.end() && failure->after_event_id < end) return "";
  std::string contents;
  trace::Statement& events = reader.Cached(
      "SELECT kind, code_id, payload,"
      " kind = 'RETURN' AND EXISTS (SELECT 1 FROM cpp_gaps WHERE frame_id = events.frame_id)"
      " FROM events WHERE id BETWEEN ? AND ? AND +thread_id = ? ORDER BY id");
  for (events.With(item.event_id, end, frame->thread_id); events.Step();) {
    if (events.Int(3) != 0) return "";
    contents.append(events.Text(0))
        .append(std::to_string(events.Int(1)))
        .append(reader.JsonOf(events.Text(2)));
  }
  return contents;
}

bool TreeWalk::AreAlike(Item& first, Item& later) {
  if (!first.contents) first.contents = ContentsOf(first);
  if (first.contents->empty() || first.repetition) return false;
  if (!later.contents) later.contents = ContentsOf(later);
  if (first.contents != later.contents) return false;
  later.contents.reset();  // A long run would hold each of its calls.
  return true;
}

// If the next few calls are made over and over, their first turn stands for all.
void TreeWalk::FoldRepeats(Level& level) {
  if (!folds_ || !recording_->reader().has_cpp_tables()) return;
  const std::span<Item> rest = std::span(level.items).subspan(level.next);
  for (size_t period = 1; period <= kLongestPeriod; ++period) {
    const size_t end =
        level.has_more ? std::min(rest.size(), period + level.foldable) : rest.size();
    size_t alike = period;
    while (alike < end && AreAlike(rest[alike % period], rest[alike])) ++alike;
    const size_t times = alike / period;
    if (times < kFewestRepeats) continue;
    for (size_t i = 0; i < period; ++i) {
      rest[i].repetition = {static_cast<int64_t>(times), static_cast<int64_t>(period),
                            rest[((times - 1) * period) + i].frame_id.value_or(0)};
    }
    // The first turn moves to where the last one was.
    const size_t folded = (times - 1) * period;
    std::ranges::move(rest.first(period), rest.subspan(folded).begin());
    level.next += folded;
    level.foldable -= std::min(level.foldable, folded);
    return;
  }
}

TreeWalk::Level TreeWalk::LevelOf(std::span<const CallerIndex::Call> calls) {
  Level level;
  for (const CallerIndex::Call& call : calls) {
    Item& item = level.items.emplace_back(
        Item{.event_id = call.event_id, .is_unframed_call = call.frame_id == 0});
    if (!item.is_unframed_call) item.frame_id = call.frame_id;
  }
  return level;
}

TreeRow TreeWalk::RowOfUnframed(int64_t event_id) {
  trace::Reader& reader = recording_->reader();
  const trace::Event call = reader.FindEvent(event_id).value_or(trace::Event());
  return {std::ssize(stack_) - 1,
          UnframedCall{call, call.code_id ? reader.CodeOf(*call.code_id).qualname : "?"},
          FramelessCaller(reader, call.payload)};
}

TreeRow TreeWalk::Enter(const trace::Frame& frame) {
  trace::Reader& reader = recording_->reader();
  TreeRow row = {std::ssize(stack_) - 1, LoadActivation(reader, frame)};
  const trace::Task* task = TaskOf(frame);
  if (section_ == nullptr && task != nullptr && task != stack_.back().parent_task) {
    row.enters_task = *task;
  }
  // That a test case was called by the code around it goes without saying.
  if (section_ != nullptr && section_->task == nullptr && row.level == 0) {
    row.caller = FrameLabel(reader, frame.parent_id);
  }
  if (!frame.parent_id)
    row.caller = FramelessCaller(reader, std::get<Activation>(row.content).call);

  const bool shows_children = row.level < depth_;
  Level children = ListChildren(frame.id, shows_children);
  children.parent_task = task;
  if (shows_children) {
    stack_.push_back(std::move(children));
  } else {
    below_depth_.Add(Remainder(children));
  }
  return row;
}

Hidden TreeWalk::CountHidden() const {
  Hidden hidden = below_depth_;
  hidden.Add(CountUnreached());
  return hidden;
}

Hidden TreeWalk::CountUnreached() const {
  Hidden hidden;
  for (const Level& level : std::views::reverse(stack_)) hidden.Add(Remainder(level));
  return hidden;
}

Hidden TreeWalk::Remainder(const Level& level) {
  Hidden hidden;
  hidden.is_lower_bound = level.has_more;
  for (const Item& item : std::span(level.items).subspan(level.next)) {
    if (item.assertion != nullptr) continue;
    ++(item.frame_id || item.is_unframed_call ? hidden.subtrees : hidden.gaps);
    if (!hidden.first_root) hidden.first_root = item.frame_id;
  }
  if (hidden.Any() && !hidden.first_root) hidden.first_root = level.parent_id;
  return hidden;
}

const trace::Segment* TreeWalk::SegmentOf(int64_t thread_id, int64_t event_id) const {
  return recording_->outline().SegmentAt(thread_id, event_id);
}

const trace::Task* TreeWalk::TaskOf(const trace::Frame& frame) const {
  const trace::Segment* segment = SegmentOf(frame.thread_id, frame.call_event_id);
  return segment != nullptr ? recording_->outline().OwnerOf(*segment) : nullptr;
}

bool TreeWalk::InSection(const trace::Segment* segment) const {
  return section_ == nullptr || segment == nullptr || section_->segments.contains(segment);
}

bool TreeWalk::FrameInSection(trace::OptionalInt frame_id) const {
  if (!frame_id) return false;
  trace::Statement& frame =
      recording_->reader().Cached("SELECT thread_id, call_event_id FROM frames WHERE id = ?");
  return frame.With(*frame_id).Step() && InSection(SegmentOf(frame.Int(0), frame.Int(1)));
}

// Always one more than can be shown, so that a cut is never missed.
size_t TreeWalk::ListingCapacity(bool will_be_shown) const {
  return static_cast<size_t>(will_be_shown ? budget_->rows : 0) +
         std::max(budget_->counting, kAlwaysCounted) + 1;
}

void TreeWalk::ChargeCounting(Level& level) {
  level.foldable = std::max(budget_->counting, kAlwaysCounted);
  budget_->counting -= std::min(budget_->counting, std::ssize(level.items));
  SENSORIUM_DCHECK(budget_->counting >= 0);
}

void TreeWalk::SortFrom(size_t first, std::vector<Item>& items) {
  std::ranges::sort(std::span(items).subspan(first), {}, [](const Item& item) {
    return std::tuple(item.event_id, !item.frame_id, item.assertion, item.gap_calls);
  });
}

void TreeWalk::ListTopOf(const trace::Segment& segment, size_t capacity, Level& level) {
  trace::Reader& reader = recording_->reader();
  const size_t first = level.items.size();
  int64_t first_own_frame = std::numeric_limits<int64_t>::max();
  trace::Statement& roots = reader.Cached(
      "SELECT f.id, f.call_event_id, iif(f.parent_id < f.id, f.parent_id, NULL)"
      " FROM cpp_roots r CROSS JOIN frames f"
      " WHERE r.segment_id = ? AND r.frame_id > ? AND f.id = r.frame_id ORDER BY r.frame_id");
  int64_t skips = 0;
  const auto read_root = [&](const trace::Statement& row) -> std::optional<Item> {
    const int64_t id = row.Int(0);
    first_own_frame = std::min(first_own_frame, id);
    if (!FrameInSection(row.OptionalInt(2))) return Item{.event_id = row.Int(1), .frame_id = id};
    if (++skips % kSkipsBeforeLeap == 0) {
      roots.With(segment.id, std::max(id, LastCalleeOfFunction(reader, row.Int(2))));
    }
    return std::nullopt;
  };
  level.has_more |= Collect(roots.With(segment.id, 0), capacity, level.items, read_root);
  if (segment.calls > segment.stored_calls) {
    // Under no frame, or under one from before the segment.
    trace::Statement& gaps = reader.Cached(
        "SELECT after_event_id, calls, frame_id FROM cpp_gaps"
        " WHERE segment_id = ? AND ifnull(frame_id, 0) < ? ORDER BY after_event_id");
    level.has_more |= Collect(gaps.With(segment.id, first_own_frame), capacity, level.items,
                              [&](const trace::Statement& row) -> std::optional<Item> {
                                if (FrameInSection(row.OptionalInt(2))) return std::nullopt;
                                return Item{.event_id = row.Int(0), .gap_calls = row.Int(1)};
                              });
  }
  ListAssertions(
      [&](const trace::Failure& failure) {
        return failure.task_id && failure.task_id == segment.task_id &&
               failure.thread_id == segment.thread_id && !FrameInSection(failure.frame_id);
      },
      level);
  SortFrom(first, level.items);
}

void TreeWalk::ListAssertions(const std::function<bool(const trace::Failure&)>& belongs,
                              Level& level) const {
  for (const trace::Failure& failure : recording_->outline().failures()) {
    if (failure.kind == trace::Failure::Kind::kAssertion && belongs(failure)) {
      level.items.push_back({.event_id = failure.after_event_id, .assertion = &failure});
    }
  }
}

TreeWalk::Level TreeWalk::ListChildren(int64_t frame_id, bool will_be_shown) {
  trace::Reader& reader = recording_->reader();
  Level level =
      reader.has_cpp_tables() ? Level() : LevelOf(recording_->caller_index().CallsBy(frame_id));
  level.parent_id = frame_id;
  if (!reader.has_cpp_tables()) return level;
  const size_t capacity = ListingCapacity(will_be_shown);
  trace::Statement& children = reader.Cached(
      "SELECT id, call_event_id, thread_id FROM frames WHERE parent_id = ? AND id > ? ORDER BY id");
  int64_t skips = 0;
  const auto read_child = [&](const trace::Statement& row) -> std::optional<Item> {
    const int64_t id = row.Int(0);
    const trace::Segment* segment = SegmentOf(row.Int(2), row.Int(1));
    if (InSection(segment)) return Item{.event_id = row.Int(1), .frame_id = id};
    if (++skips % kSkipsBeforeLeap == 0) {
      const int64_t near_its_end = reader.FirstFrameFrom(segment->last_event_id.value_or(0)) - 1;
      children.With(frame_id, std::max(id, near_its_end));
    }
    return std::nullopt;
  };
  level.has_more = Collect(children.With(frame_id, frame_id), capacity, level.items, read_child);
  trace::Statement& gaps = reader.Cached(
      "SELECT after_event_id, calls, segment_id FROM cpp_gaps WHERE frame_id = ?"
      " ORDER BY after_event_id");
  level.has_more |= Collect(gaps.With(frame_id), capacity, level.items,
                            [&](const trace::Statement& row) -> std::optional<Item> {
                              if (!InSection(recording_->outline().FindSegment(row.Int(2))))
                                return std::nullopt;
                              return Item{.event_id = row.Int(0), .gap_calls = row.Int(1)};
                            });
  ListAssertions(
      [&](const trace::Failure& failure) {
        // One that a case made under a frame from before the case is shown with the case.
        const bool is_elsewhere = section_ != nullptr && section_->task == nullptr &&
                                  failure.task_id && failure.thread_id == recording_->MainThread();
        return failure.frame_id == frame_id && !is_elsewhere;
      },
      level);
  SortFrom(0, level.items);
  ChargeCounting(level);
  return level;
}

}  // namespace sensorium::query
