#include "query/commands/view/call_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace sensorium::picture {
namespace {

using trace::EventKind;
using Kind = Row::Kind;

// Makes the rows in any order, each with its parent, and then puts them in order.
class CallTreeBuilder {
 public:
  CallTreeBuilder(query::Recording& recording, const FrameIndex& frame_index)
      : recording_(recording), outline_(recording.outline()), frame_index_(frame_index) {}

  CallTree Build(const std::vector<ListedFailure>& failures) && {
    for (const auto& [id, task] : outline_.tasks()) SectionOf(&task, task.thread_id);
    AddFrames();
    AddEvents();
    AddGaps();
    for (int64_t index = 0; const ListedFailure& listed : failures) {
      const trace::Failure& failure = listed.failure;
      const trace::Task* task = outline_.FindTask(failure.task_id);
      if (task != nullptr && task->thread_id != failure.thread_id) task = nullptr;
      Add(Kind::kFailure, Within(task, failure.thread_id, frame_index_.FindFrame(failure.frame_id)),
          index++, failure.after_event_id);
    }
    return {std::move(sections_), InReadingOrder()};
  }

 private:
  enum class Place : uint8_t { kMainThread, kTask, kOtherThread };

  Index Add(Kind kind, Index parent, int64_t subject, int64_t event_id) {
    rows_.push_back({.kind = kind, .parent = parent, .subject = subject, .event_id = event_id});
    return std::ssize(rows_) - 1;
  }

  // Its row.
  Index SectionOf(const trace::Task* task, int64_t thread_id) {
    const Place place =
        thread_id == recording_.MainThread() ? Place::kMainThread : Place::kOtherThread;
    const auto [section, is_new] = section_rows_.try_emplace(
        task != nullptr ? std::pair(Place::kTask, task->id) : std::pair(place, thread_id));
    if (is_new) {
      section->second = Add(Kind::kSection, kNone, std::ssize(sections_), 0);
      sections_.push_back({task, thread_id});
    }
    return section->second;
  }

  // The row of `frame`, unless that lies in another section. Other recorders' frames are not
  // parted.
  Index Within(const trace::Task* task, int64_t thread_id, Index frame) {
    if (frame != kNone && !recording_.reader().CountsAllCalls()) return frames_[frame].row;
    const Index section = SectionOf(task, thread_id);
    return frame != kNone && frames_[frame].section == section ? frames_[frame].row : section;
  }

  void AddFrames() {
    for (const BareFrame& frame : frame_index_.frames()) {
      const trace::Task* task = frame.call == kNone
                                    ? nullptr
                                    : outline_.FindTask(frame_index_.events()[frame.call].task_id);
      const Index parent = Within(task, frame_index_.threads()[frame.thread], frame.parent);
      const Index section =
          rows_[parent].kind == Kind::kSection ? parent : frames_[frame.parent].section;
      frames_.push_back(
          {Add(Kind::kCall, parent, std::ssize(frames_), frame.call_event_id), section});
      ++sections_[rows_[section].subject].calls;
    }
  }

  void AddEvents() {
    for (Index index = 0; index < std::ssize(frame_index_.events()); ++index) {
      const BareEvent& event = frame_index_.events()[index];
      Index frame = event.frame;
      if (event.kind == EventKind::kReturn || (event.kind == EventKind::kCall && frame != kNone))
        continue;
      if (event.kind == EventKind::kCall) {
        const auto unframed = recording_.reader().FindEvent(event.id);
        if (unframed) frame = frame_index_.FindFrame(unframed->payload.parent_frame);
      }
      const Index parent = frame != kNone ? frames_[frame].row
                                          : SectionOf(outline_.FindTask(event.task_id),
                                                      frame_index_.threads()[event.thread]);
      Add(event.kind == EventKind::kLine ? Kind::kStatement : Kind::kEvent, parent, index,
          event.id);
    }
  }

  void AddGaps() {
    for (const trace::GapRow& gap : recording_.reader().All<trace::GapRow>()) {
      const trace::Segment* segment = outline_.FindSegment(gap.segment_id);
      if (segment == nullptr) continue;
      const trace::Task* task = outline_.OwnerOf(*segment);
      Add(Kind::kGap, Within(task, segment->thread_id, frame_index_.FindFrame(gap.frame_id)),
          gap.calls, gap.after_event_id);
      sections_[rows_[SectionOf(task, segment->thread_id)].subject].calls += gap.calls;
    }
  }

  // With a stack of its own, since a trace may be as deep as the program's was.
  std::vector<Row> InReadingOrder() const {
    std::vector<Index> by_parent(rows_.size());
    std::iota(by_parent.begin(), by_parent.end(), 0);
    std::ranges::sort(by_parent, {}, [&](Index index) {
      const Row& row = rows_[index];
      return std::tuple(row.parent, row.event_id, row.kind, index);
    });
    std::vector<Index> next_child(rows_.size(), kNone);  // A position in `by_parent`.
    for (Index at = std::ssize(by_parent) - 1; at >= 0; --at) {
      if (const Index parent = rows_[by_parent[at]].parent; parent != kNone)
        next_child[parent] = at;
    }

    std::vector<Row> ordered;
    ordered.reserve(rows_.size());
    std::vector<std::pair<Index, Index>> stack;  // Each row's old and new index.
    const auto enter = [&](Index index) {
      Row& row = ordered.emplace_back(rows_[index]);
      row.level = std::ssize(stack);
      row.parent = stack.empty() ? kNone : stack.back().second;
      stack.emplace_back(index, std::ssize(ordered) - 1);
    };
    for (const auto& [key, section] : section_rows_) {
      for (enter(section); !stack.empty();) {
        const Index parent = stack.back().first;
        Index& at = next_child[parent];
        if (at == kNone || at == std::ssize(by_parent) || rows_[by_parent[at]].parent != parent) {
          stack.pop_back();
        } else {
          enter(by_parent[at++]);
        }
      }
    }
    return ordered;
  }

  struct PlacedFrame {
    Index row;
    Index section;  // Its row too.
  };

  query::Recording& recording_;
  const trace::Outline& outline_;
  const FrameIndex& frame_index_;
  std::vector<Row> rows_;
  std::vector<CallTreeSection> sections_;
  std::map<std::pair<Place, int64_t>, Index> section_rows_;
  std::vector<PlacedFrame> frames_;
};

}  // namespace

CallTree CallTree::Of(query::Recording& recording, const FrameIndex& frame_index,
                      const std::vector<ListedFailure>& failures) {
  return CallTreeBuilder(recording, frame_index).Build(failures);
}

std::vector<Index> CallTree::RowsOf(Row::Kind kind, size_t count) const {
  std::vector<Index> found(count, kNone);
  for (Index index = 0; index < std::ssize(rows); ++index) {
    if (rows[index].kind == kind) found[rows[index].subject] = index;
  }
  return found;
}

}  // namespace sensorium::picture
