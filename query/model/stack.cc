// A stack is read by following parents from the innermost frame. One that overflowed may be
// millions deep, so only its two ends are read, and the depths of the frames tell how many lie
// between. Of each function a few frames are listed, and the others folded. A frame's line comes
// from the CALL of its callee, unless the failure recorded the line and the arguments as they were
// at that moment.

#include "query/model/stack.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "query/model/failed_tests.h"

namespace sensorium::query {
namespace {

using trace::Frame;
using trace::Reader;

constexpr size_t kFramesReadAtEachEnd = 256;
constexpr int kInnermostRepeatsListed = 3;
constexpr int kRootsCompared = 16;

// Frames are numbered in call order, so the ancestor among a frame's children is the last one
// that is not newer than the descendant. That leads down from the root as well as links lead up.
std::vector<Frame> OutermostAncestors(Reader& reader, const Frame& descendant) {
  trace::Statement& child = reader.Cached(
      "SELECT id FROM frames WHERE parent_id IS ? AND id < ? AND thread_id = ? ORDER BY id DESC "
      "LIMIT 1");
  std::vector<Frame> frames;
  trace::OptionalInt parent;
  while (frames.size() < kFramesReadAtEachEnd &&
         child.With(parent, descendant.id, descendant.thread_id).Step()) {
    const std::optional<Frame> frame = reader.FindFrame(child.Int(0));
    if (!frame || frame->depth >= descendant.depth || frame->id <= parent) break;
    parent = frame->id;
    frames.push_back(*frame);
  }
  return frames;
}

// Innermost first. The middle of a very deep stack is missing.
std::vector<Frame> ReadEnds(Reader& reader, int64_t frame_id) {
  std::vector<Frame> frames;
  // Without an index on the parent, the way down from the root is the slower one.
  const size_t most = reader.has_cpp_tables() ? kFramesReadAtEachEnd : SIZE_MAX;
  for (trace::OptionalInt id = frame_id; id && frames.size() < most;) {
    const std::optional<Frame> frame = reader.FindFrame(id);
    if (!frame) return frames;
    id = frame->parent_id;
    frames.push_back(*frame);
  }
  if (!frames.back().parent_id) return frames;
  const std::vector<Frame> outer = OutermostAncestors(reader, frames.back());
  frames.insert(frames.end(), outer.rbegin(), outer.rend());
  return frames;
}

// Of each function, the innermost few frames and the outermost one.
std::vector<bool> ChooseListed(const std::vector<Frame>& frames) {
  std::map<int64_t, size_t> outermost;
  for (size_t i = 0; i < frames.size(); ++i) outermost[frames[i].code_id] = i;
  std::map<int64_t, int> seen;
  std::vector<bool> listed(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    listed[i] =
        ++seen[frames[i].code_id] <= kInnermostRepeatsListed || outermost[frames[i].code_id] == i;
  }
  // A fold of one frame would save nothing.
  for (size_t i = 1; i + 1 < frames.size(); ++i)
    listed[i] = listed[i] || (listed[i - 1] && listed[i + 1]);
  return listed;
}

std::vector<std::vector<std::string>> AliasesAmong(const std::vector<trace::Value>& arguments) {
  std::map<int64_t, std::vector<std::string>> names;
  for (const trace::Value& argument : arguments) {
    if (argument.oid) names[*argument.oid].push_back(argument.name);
  }
  std::vector<std::vector<std::string>> aliases;
  for (auto& [oid, group] : names) {
    if (group.size() > 1) aliases.push_back(std::move(group));
  }
  return aliases;
}

void ApplySnapshot(Reader& reader, int64_t failure_id, StackFrame& shown) {
  const int64_t frame_id = shown.activation.frame.id;
  trace::Statement& row = reader.Cached(
      "SELECT line, payload FROM cpp_failure_frames WHERE frame_id = ? AND failure_id = ?");
  if (!row.With(frame_id, failure_id).Step()) return;
  if (row.Int(0) > 0) shown.line = row.Int(0);
  trace::Payload then = reader.ReadPayload(row.Text(1), 'f', frame_id);
  if (then.bindings.empty()) return;
  shown.is_from_entry = false;
  shown.activation.call.bindings = std::move(then.bindings);
  shown.activation.call.bindings_unread = then.bindings_unread;
}

// The line at which the caller of this frame stood.
trace::OptionalInt CallLine(Reader& reader, const Frame& frame) {
  const std::optional<trace::Event> call = reader.FindEvent(frame.call_event_id);
  return call && !call->payload.indirect ? call->payload.call_line : std::nullopt;
}

}  // namespace

std::vector<StackFrame> ReadStack(Recording& recording, int64_t frame_id, trace::OptionalInt line,
                                  int64_t failure_id) {
  Reader& reader = recording.reader();
  const std::vector<Frame> frames = ReadEnds(reader, frame_id);
  const std::vector<bool> listed = ChooseListed(frames);
  std::vector<StackFrame> stack;
  for (size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = frames[i];
    const bool follows_on = i == 0 || frames[i - 1].parent_id == frame.id;
    if (!follows_on) {
      stack.back().callers_folded.frames += frames[i - 1].depth - frame.depth - 1;
      stack.back().callers_folded.is_sampled = true;
    }
    const trace::Code& code = reader.CodeOf(frame.code_id);
    if (!listed[i]) {
      Fold& fold = stack.back().callers_folded;
      ++fold.frames;
      if (std::ranges::count(fold.functions, code.qualname) == 0)
        fold.functions.push_back(code.qualname);
      continue;
    }
    StackFrame& shown = stack.emplace_back();
    shown.activation = LoadActivation(reader, frame);
    shown.file = ShortPath(recording, code.file);
    shown.line = i == 0 ? line : follows_on ? CallLine(reader, frames[i - 1]) : std::nullopt;
    ApplySnapshot(reader, failure_id, shown);
    shown.aliases = AliasesAmong(shown.activation.call.bindings);
  }
  return stack;
}

std::vector<StackFrame> StackAt(Recording& recording, const trace::Failure& failure) {
  std::vector<StackFrame> stack =
      ReadStack(recording, failure.frame_id.value_or(0), std::nullopt, failure.id);
  // A failure's line may be in a helper that is not traced, or where a mock's expectation was set.
  if (!stack.empty() && !stack.front().line &&
      stack.front().file == ShortPath(recording, failure.file.value_or(""))) {
    stack.front().line = failure.line;
  }
  if (!stack.empty()) stack.front().has_only_last_line = failure.HasOnlyLastLine();
  return stack;
}

trace::OptionalInt TestFrameAt(Recording& recording, const trace::Failure& failure) {
  Reader& reader = recording.reader();
  const trace::Segment* latest = nullptr;
  for (const trace::Segment& segment : recording.outline().segments()) {
    if (segment.thread_id == failure.thread_id && segment.task_id == failure.task_id &&
        segment.first_event_id && segment.first_event_id <= failure.after_event_id) {
      latest = &segment;
    }
  }
  if (latest == nullptr) return std::nullopt;
  const int64_t newest =
      failure.frame_id.value_or(reader.FirstFrameFrom(failure.after_event_id + 1) - 1);
  trace::Statement& roots = reader.Cached(
      "SELECT f.id, coalesce(f.return_event_id, e.last_event_id, 0) - f.call_event_id"
      " FROM cpp_roots r CROSS JOIN frames f ON f.id = r.frame_id"
      " LEFT JOIN cpp_frame_ends e ON e.frame_id = f.id"
      " WHERE r.segment_id = ? AND r.frame_id <= ? ORDER BY r.frame_id DESC LIMIT ?");
  // With no frame at the failure, tear-down and destructors came last. The test did most.
  trace::OptionalInt largest;
  int64_t largest_span = 0;
  for (roots.With(latest->id, newest, int64_t{failure.frame_id ? 1 : kRootsCompared});
       roots.Step();) {
    if (largest && roots.Int(1) <= largest_span) continue;
    largest = roots.Int(0);
    largest_span = roots.Int(1);
  }
  return largest;
}

}  // namespace sensorium::query
