#include "query/format/picture/frame_index.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <string_view>
#include <unordered_map>

#include "query/trace/payload_text.h"

namespace sensorium::picture {
namespace {

using trace::EventKind;
using trace::Reader;

// Tells which rows were rescued from the counted path, and decodes few payloads to do so.
class UntimedJudge {
 public:
  explicit UntimedJudge(Reader& reader) : reader_(reader) {}

  bool IsUntimed(std::string_view stored, int64_t event_id) {
    if (!stored.starts_with('#')) return Decode(stored, event_id);
    const auto [known, is_new] = shared_payloads_.try_emplace(std::string(stored));
    if (is_new) known->second = Decode(stored, event_id);
    return known->second;
  }

 private:
  bool Decode(std::string_view stored, int64_t event_id) {
    return trace::MayBeUntimed(reader_.JsonOf(stored)) &&
           reader_.ReadPayload(stored, 'e', event_id).untimed;
  }

  Reader& reader_;
  std::unordered_map<std::string, bool> shared_payloads_;
};

}  // namespace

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
  for (trace::Statement row = reader.database().Prepare(
           "SELECT id, code_id, call_event_id, parent_id, thread_id, closed_by FROM frames"
           " ORDER BY id");
       row.Step();) {
    // Only older frames are there to be found, so parents cannot lead round in a circle.
    BareFrame frame = {.id = row.Int(0),
                       .code_id = row.Int(1),
                       .call_event_id = row.Int(2),
                       .last_event_id = row.Int(2),
                       .parent = FindFrame(row.OptionalInt(3)),
                       .thread = AddThread(row.Int(4))};
    if (row.Text(5) == "return") frame.closed_by = trace::ClosedBy::kReturn;
    if (row.Text(5) == "unwind") frame.closed_by = trace::ClosedBy::kUnwind;
    frames_.push_back(frame);
  }
}

void FrameIndex::ReadEvents(Reader& reader) {
  std::unordered_map<int64_t, Index> opened_by;
  opened_by.reserve(frames_.size());
  for (Index index = 0; const BareFrame& frame : frames_) opened_by[frame.call_event_id] = index++;

  UntimedJudge judge(reader);
  std::vector<int64_t> latest_ns;
  for (trace::Statement row =
           reader.database().Prepare(std::string(Reader::kSelectEvents) + "ORDER BY id");
       row.Step();) {
    const std::optional<EventKind> kind = trace::ParseEventKind(row.Text(Reader::kEventKind));
    BareEvent event = {.id = row.Int(Reader::kEventId),
                       .ns = row.Int(Reader::kEventTime),
                       .task_id = row.Int(Reader::kEventTask),
                       .thread = AddThread(row.Int(Reader::kEventThread)),
                       .kind = kind ? *kind : reader.ReadEvent(row).kind};
    if (event.kind != EventKind::kCall) {
      event.frame = FindFrame(row.OptionalInt(Reader::kEventFrame));
    } else if (const auto opened = opened_by.find(event.id); opened != opened_by.end()) {
      event.frame = opened->second;
      frames_[event.frame].call = std::ssize(events_);
    }

    // A rescued suspension has no mark, but like any untimed row it repeats the time before it.
    latest_ns.resize(threads_.size(), -1);
    int64_t& latest = latest_ns[event.thread];
    const bool suspends = event.kind == EventKind::kYield || event.kind == EventKind::kResume;
    event.is_timed = event.ns >= std::max<int64_t>(latest, 0);
    if (reader.has_cpp_tables() && event.is_timed) {
      event.is_timed = suspends ? event.ns > latest
                                : !judge.IsUntimed(row.Text(Reader::kEventPayload), event.id);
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
  if (reader.has_cpp_tables()) {
    for (trace::Statement row =
             reader.database().Prepare("SELECT frame_id, last_event_id FROM cpp_frame_ends");
         row.Step();) {
      if (const Index frame = FindFrame(row.Int(0)); frame != kNone)
        frames_[frame].last_event_id = std::max(frames_[frame].last_event_id, row.Int(1));
    }
    return;
  }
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
      !recording.reader().has_cpp_tables() && thread_id == recording.MainThread();
  return is_unnamed_main ? "main" : recording.outline().ThreadOf(thread_id).name;
}

}  // namespace sensorium::picture
