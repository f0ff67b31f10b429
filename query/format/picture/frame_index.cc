#include "query/format/picture/frame_index.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <unordered_map>

#include "query/model/tables/scans.h"

namespace sensorium::picture {

using trace::EventKind;
using trace::Reader;

FrameIndex::FrameIndex(query::Recording& recording) {
  AddThread(recording.MainThread());
  ReadFrames(recording.reader());
  ReadEvents(recording.reader());
  FindLastEvents(recording.reader());
  StartClockAtFirstEvent();
}

Index FrameIndex::FindFrame(trace::OptionalInt id) const {
  if (!id) return kNone;
  if (*id > 0 && *id <= std::ssize(frames_) && frames_[*id - 1].id == *id) return *id - 1;
  const auto found = std::ranges::lower_bound(frames_, *id, {}, &BareFrame::id);
  return found != frames_.end() && found->id == *id ? found - frames_.begin() : kNone;
}

Index FrameIndex::FindThread(int64_t id) const {
  const auto found = thread_indexes_.find(id);
  return found == thread_indexes_.end() ? kNone : found->second;
}

Index FrameIndex::EventUpTo(int64_t id) const {
  return std::ranges::upper_bound(events_, id, {}, &BareEvent::id) - events_.begin() - 1;
}

Index FrameIndex::AddThread(int64_t id) {
  const auto [entry, is_new] = thread_indexes_.try_emplace(id, threads_.size());
  if (is_new) threads_.push_back(id);
  return entry->second;
}

void FrameIndex::ReadFrames(Reader& reader) {
  for (query::FrameScan row(reader, {}); row.Next();) {
    // Only older frames are there to be found, so parents cannot lead round in a circle.
    frames_.push_back({.id = row.id(),
                       .code_id = row.code_id(),
                       .call_event_id = row.call_event_id(),
                       .last_event_id = row.call_event_id(),
                       .parent = FindFrame(row.parent_id()),
                       .thread = AddThread(row.thread_id()),
                       .closed_by = row.closed_by()});
  }
}

void FrameIndex::ReadEvents(Reader& reader) {
  std::unordered_map<int64_t, Index> opened_by;
  opened_by.reserve(frames_.size());
  for (Index index = 0; const BareFrame& frame : frames_) opened_by[frame.call_event_id] = index++;

  query::MarkFinder untimed({"untimed"});
  std::vector<int64_t> latest_ns;
  for (query::EventScan row(reader, query::EventFilter()); row.Next();) {
    BareEvent event = {.id = row.id(),
                       .ns = row.ts_ns(),
                       .task_id = row.task_id().value_or(0),
                       .thread = AddThread(row.thread_id()),
                       .kind = row.kind()};
    if (event.kind != EventKind::kCall) {
      event.frame = FindFrame(row.frame_id());
    } else if (const auto opened = opened_by.find(event.id); opened != opened_by.end()) {
      event.frame = opened->second;
      frames_[event.frame].call = std::ssize(events_);
    }

    // A rescued suspension has no mark, but like any untimed row it repeats the time before it.
    latest_ns.resize(threads_.size(), -1);
    int64_t& latest = latest_ns[event.thread];
    const bool suspends = TraitsOf(event.kind).is_suspension;
    event.is_timed = event.ns >= std::max<int64_t>(latest, 0);
    if (reader.MarksUntimedRows() && event.is_timed) {
      event.is_timed = suspends ? event.ns > latest : !untimed.IsMarked(row);
    }
    latest = std::max(latest, event.ns);

    if (event.frame != kNone) {
      frames_[event.frame].last_event_id = event.id;
      frames_[event.frame].has_statements |= event.kind == EventKind::kLine;
    }
    events_.push_back(event);
  }
}

void FrameIndex::FindLastEvents(Reader& reader) {
  for (const trace::FrameEndRow& end : reader.All<trace::FrameEndRow>()) {
    if (const Index frame = FindFrame(end.frame_id); frame != kNone)
      frames_[frame].last_event_id = std::max(frames_[frame].last_event_id, end.last_event_id);
  }
  if (reader.NotesFrameEnds()) return;
  for (const BareFrame& frame : std::views::reverse(frames_)) {
    if (frame.parent == kNone) continue;
    BareFrame& parent = frames_[frame.parent];
    if (parent.closed_by != trace::ClosedBy::kReturn)
      parent.last_event_id = std::max(parent.last_event_id, frame.last_event_id);
  }
}

void FrameIndex::StartClockAtFirstEvent() {
  int64_t origin = std::numeric_limits<int64_t>::max();
  for (const BareEvent& event : events_) {
    if (event.is_timed) origin = std::min(origin, event.ns);
  }
  for (BareEvent& event : events_) event.ns = event.is_timed ? event.ns - origin : 0;
}

std::string ThreadName(query::Recording& recording, int64_t thread_id) {
  const bool is_unnamed_main =
      !recording.reader().NamesThreads() && thread_id == recording.MainThread();
  return is_unnamed_main ? "main" : recording.outline().ThreadOf(thread_id).name;
}

}  // namespace sensorium::picture
