#include "rt/recent_raises.h"

#include "rt/excerpts.h"

namespace sensorium::rt {
namespace {

using abi::RecordKind;

// Without room both streams go, since part of one could leave a frame without its end.
bool AddRecent(Recorder& recorder, RecordKind kind, std::initializer_list<Bytes> parts) {
  if (Append(recorder.excerpt->raises[recorder.raise_stream], abi::Claim::kRecent, kind, parts))
    return true;
  for (abi::Stream& raises : recorder.excerpt->raises) Clear(raises);
  RestartRecentRaises(recorder);
  return false;
}

bool AddOpenFrames(Recorder& recorder) {
  abi::Frame* frame = recorder.thread->top;
  while (frame->call.depth > 0 && (frame->call.marks & kInRecentRaises) == 0) frame = frame->parent;
  while (frame != recorder.thread->top) {
    frame = frame->child;
    const abi::Row row = abi::UntimedCallRow(frame->call);
    if (!AddRecent(recorder, RecordKind::kRow, {BytesOf(row), BytesOf(frame->call.words)}))
      return false;
    frame->call.marks |= kInRecentRaises;
  }
  return true;
}

}  // namespace

void AddRecentRaise(Recorder& recorder, const abi::Row& row, bool is_lost,
                    std::initializer_list<Bytes> exception) {
  if (OpenExcerpt(recorder) == nullptr) return;
  if (recorder.recent_raises == abi::kRecentRaises) {
    recorder.raise_stream ^= 1;
    Clear(recorder.excerpt->raises[recorder.raise_stream]);
    RestartRecentRaises(recorder);
  }
  const auto add = [&] {
    return AddOpenFrames(recorder) && AddRecent(recorder, RecordKind::kException, exception) &&
           AddRecent(recorder, RecordKind::kRow, {BytesOf(row), BytesOf(is_lost)});
  };
  if (!add()) add();  // In the room that the older ones have left.
  ++recorder.recent_raises;
}

void AddRecentHandlerEnd(Recorder& recorder, const abi::HandlerEndRecord& end) {
  if (recorder.excerpt != nullptr) AddRecent(recorder, RecordKind::kHandlerEnd, {BytesOf(end)});
}

void AddRecentEnd(Recorder& recorder, const abi::Frame& frame, uint64_t result) {
  const abi::Row row = abi::UntimedEndRow(frame.call, recorder.thread->calls, frame.line);
  AddRecent(recorder, RecordKind::kRow, {BytesOf(row), BytesOf(result)});
}

void RestartRecentRaises(Recorder& recorder) {
  recorder.recent_raises = 0;
  for (abi::Frame* frame = recorder.thread->top; frame->call.depth > 0; frame = frame->parent) {
    frame->call.marks &= ~kInRecentRaises;
  }
}

}  // namespace sensorium::rt
