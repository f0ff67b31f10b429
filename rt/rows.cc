#include "rt/rows.h"

#include "rt/abi/probes.h"
#include "rt/allocations.h"
#include "rt/capture.h"
#include "rt/focus.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::Call;
using abi::Frame;
using abi::Row;

constexpr uint8_t MarksOf(StreamKind stream_kind) {
  if (stream_kind == StreamKind::kFocus) return kInFocusChunk;
  return stream_kind == StreamKind::kCase ? kInCaseStream : kInCaseStream | kKept;
}
constexpr bool IsOn(const Frame& frame, StreamKind stream_kind) {
  return (frame.call.marks & MarksOf(stream_kind)) == MarksOf(stream_kind);
}

Capturer StartCapture(Recorder& recorder, const Frame& frame) {
  recorder.memory.Begin();
  return {recorder.memory, frame, recorder.scratch};
}

Bytes Captured(const Recorder& recorder, const Capturer& capturer) {
  return {recorder.scratch, static_cast<size_t>(capturer.end() - recorder.scratch)};
}

void CaptureParameter(Recorder& recorder, Capturer& capturer, const Frame& frame, uint32_t index,
                      uint32_t hops) {
  constexpr uint32_t kLast = abi::kWords - 1;
  const abi::Function& function = frame.site->function();
  uint64_t word = 0;
  bool found = true;
  if (function.parameter_count <= abi::kWords || index < kLast) {
    word = frame.call.words[index];
  } else {
    found = recorder.memory.Word(frame.call.words[kLast] + sizeof word * (index - kLast), word);
  }
  found ? capturer.Capture(function.parameters()[index], word, hops) : capturer.Unreadable();
}

Bytes CaptureResults(Recorder& recorder, const Frame& frame, uint64_t result) {
  const abi::Function& function = frame.site->function();
  Capturer capturer = StartCapture(recorder, frame);
  if (function.result.type != 0) capturer.Capture(function.result, result, 1);
  for (uint32_t index = 0; index < function.parameter_count; ++index) {
    if ((function.parameters()[index].flags & abi::kIsOut) != 0) {
      CaptureParameter(recorder, capturer, frame, index, 1);
    }
  }
  return Captured(recorder, capturer);
}

void WeighRoot(Recorder& recorder, uint64_t body_bytes) {
  recorder.thread->segment->roots_weight += abi::WeightOfValues(body_bytes);
}

}  // namespace

bool AppendToStream(Recorder& recorder, StreamKind stream_kind, abi::RecordKind kind,
                    std::initializer_list<Bytes> parts) {
  if (stream_kind == StreamKind::kFocus) return AppendToFocus(recorder, kind, parts);
  if (stream_kind != StreamKind::kCase) {
    return Append(recorder.thread->kept,
                  stream_kind == StreamKind::kKept ? abi::Claim::kKept : abi::Claim::kEvidence,
                  kind, parts);
  }
  abi::Segment& segment = *recorder.thread->segment;
  if (recorder.out_of_room || !Append(segment.stream, abi::Claim::kCase, kind, parts)) {
    recorder.out_of_room = true;
    recorder.storing = false;
    return false;
  }
  ++segment.rows;
  return true;
}

bool StoreOpenFrames(Recorder& recorder, Frame& frame, StreamKind stream_kind) {
  Frame* stored = &frame;
  while (!IsOn(*stored, stream_kind)) stored = stored->parent;
  while (stored != &frame) {
    stored = stored->child;
    const Row row = abi::UntimedCallRow(stored->call);
    if (!AppendToStream(recorder, stream_kind, abi::RecordKind::kRow,
                        {BytesOf(row), BytesOf(stored->call.words)})) {
      return false;
    }
    stored->call.marks |= MarksOf(stream_kind);
  }
  return true;
}

void StoreCall(Recorder& recorder, Frame& frame, CallDestinations destinations) {
  destinations.kept =
      destinations.kept && StoreOpenFrames(recorder, *frame.parent, StreamKind::kKept);
  destinations.for_case = destinations.for_case && !destinations.kept && !recorder.out_of_room &&
                          StoreOpenFrames(recorder, *frame.parent, StreamKind::kCase);
  destinations.for_focus = destinations.for_focus && PrepareFocusChunk(recorder, *frame.parent);
  if (!destinations.kept && !destinations.for_case && !destinations.for_focus) return;
  const bool is_resumed = (frame.call.flags & abi::kResumed) != 0;
  const Bytes arguments =
      is_resumed ? BytesOf(frame.call.words) : CaptureArguments(recorder, frame, 1);
  const Bytes extent = is_resumed ? Bytes{nullptr, 0} : BytesOf(recorder.entered);
  Row row = abi::UntimedCallRow(frame.call);
  row.ticks = Ticks();
  row.heap_epoch = HeapEpoch();
  row.before = recorder.before;
  const auto put_on = [&](StreamKind stream_kind) {
    if (AppendToStream(recorder, stream_kind, abi::RecordKind::kRow,
                       {BytesOf(row), arguments, extent})) {
      frame.call.marks |= MarksOf(stream_kind);
    }
  };
  if (destinations.kept) WeighRoot(recorder, arguments.size + extent.size);
  if (destinations.kept || destinations.for_case)
    put_on(destinations.kept ? StreamKind::kKept : StreamKind::kCase);
  if (destinations.for_focus) put_on(StreamKind::kFocus);
}

void StoreEnd(Recorder& recorder, const Frame& frame, uint64_t result) {
  const Call& call = frame.call;
  Row row = abi::UntimedEndRow(call, recorder.thread->calls, frame.line);
  row.ticks = Ticks();
  row.before = recorder.before;
  Bytes rest = {nullptr, 0};
  if (call.ending == abi::Ending::kReturn) rest = CaptureResults(recorder, frame, result);
  if (call.ending == abi::Ending::kYield) rest = TextOf(Pointer<const char>(result));
  row.heap_epoch = HeapEpoch();
  const auto put_on = [&](StreamKind stream_kind) {
    return AppendToStream(recorder, stream_kind, abi::RecordKind::kRow,
                          {BytesOf(row), BytesOf(result), rest});
  };
  if ((call.marks & kInFocusChunk) != 0) put_on(StreamKind::kFocus);
  if ((call.marks & kKept) != 0) WeighRoot(recorder, sizeof result + rest.size);
  if ((call.marks & kInCaseStream) == 0 ||
      put_on((call.marks & kKept) != 0 ? StreamKind::kKept : StreamKind::kCase))
    return;
  row.ticks = 0;  // Out of room, but a stored call still gets its end.
  Append(recorder.thread->kept, abi::Claim::kCounts, abi::RecordKind::kRow,
         {BytesOf(row), BytesOf(result)});
}

Row NoteRow(Recorder& recorder, abi::RowKind kind, uint64_t ticks) {
  const Frame& frame = *recorder.thread->top;
  Row row = {
      recorder.thread->calls, ++recorder.sequence, ticks, frame.call.depth, frame.line, 0, kind};
  row.heap_epoch = HeapEpoch();
  return row;
}

Bytes CaptureArguments(Recorder& recorder, const Frame& frame, uint32_t hops) {
  const abi::Function& function = frame.site->function();
  Capturer capturer = StartCapture(recorder, frame);
  for (uint32_t index = 0; index < function.parameter_count; ++index) {
    if (index == 0 && function.role == abi::Role::kConstructor) {
      capturer.Uninitialised(frame.call.words[0]);
    } else {
      CaptureParameter(recorder, capturer, frame, index, hops);
    }
  }
  return Captured(recorder, capturer);
}

}  // namespace sensorium::rt
