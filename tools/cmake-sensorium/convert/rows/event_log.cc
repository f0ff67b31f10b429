#include "tools/cmake-sensorium/convert/rows/event_log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/check.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/values/scalar_text.h"

namespace sensorium::convert {
namespace {

// A pipe splits output anywhere, also inside a character.
std::vector<OutputChunk> JoinSplitLines(std::vector<OutputChunk> chunks) {
  constexpr size_t kLongestChunk = 1 << 20;
  std::vector<OutputChunk> joined;
  for (OutputChunk& chunk : chunks) {
    const bool continues_character = !chunk.data.empty() && (chunk.data.front() & 0xc0) == 0x80;
    if (!joined.empty() && joined.back().stream == chunk.stream &&
        (joined.back().piece == chunk.piece || continues_character) &&
        !joined.back().data.ends_with('\n') && joined.back().data.size() < kLongestChunk) {
      joined.back().data += chunk.data;
    } else {
      joined.push_back(std::move(chunk));
    }
  }
  return joined;
}

}  // namespace

std::string HashText(uint64_t hash) { return absl::StrCat(absl::Hex(hash, absl::kZeroPad16)); }

EventLog::EventLog(trace::Writer& writer, const Process& process, SpoolContents& contents,
                   const trace::Redactor& redactor, std::vector<OutputChunk> output)
    : writer(writer),
      process(process),
      contents(contents),
      heap(writer),
      objects(writer, heap),
      json(redactor, objects, heap),
      payloads(json),
      statement_payloads(json, redactor),
      output_(JoinSplitLines(std::move(output))) {
  for (size_t index = 0; index < output_.size(); ++index) {
    if (const auto& piece = output_[index].piece) unwritten_pieces_.emplace(*piece, index);
  }
}

void EventLog::TakeOutline() {
  if (!contents.access_plans.empty()) json.AddAddresses();
  statements.Update(writer, contents.plans, process.outline.statements);
  const abi::Header& header = process.outline.header;
  if (header.latest.ticks > header.start.ticks) {
    ns_per_tick_ = static_cast<double>(header.latest.monotonic_ns - header.start.monotonic_ns) /
                   static_cast<double>(header.latest.ticks - header.start.ticks);
  }
  for (const ThreadOutline& thread : process.outline.threads) {
    starter_frames.try_emplace({thread.state.origin.thread, thread.state.origin.frame_number});
  }
}

uint64_t EventLog::MonotonicNs(uint64_t ticks) const {
  constexpr double kLongestRunNs = 1e18;  // Beyond that the spool is damaged.
  const abi::ClockSample& start = process.outline.header.start;
  const double elapsed =
      static_cast<double>(std::max(ticks, start.ticks) - start.ticks) * ns_per_tick_;
  return start.monotonic_ns + static_cast<uint64_t>(std::min(elapsed, kLongestRunNs));
}

int64_t EventLog::Add(trace::EventRow event, uint64_t ticks) {
  event.ts_ns = static_cast<int64_t>(MonotonicNs(ticks));
  WriteOutputUpTo(event.ts_ns);
  event.id = ++last_event_;
  ++event_counts[event.kind];
  writer.AddEvent(event);
  return event.id;
}

void EventLog::WriteOutput(size_t index) {
  const OutputChunk& chunk = output_[index];
  writer.AddOutput(
      {static_cast<int64_t>(index + 1), last_event_, chunk.stream, AsUtf8(chunk.data)});
}

void EventLog::AddOutput(uint32_t thread, uint64_t sequence) {
  while (auto piece = unwritten_pieces_.extract({thread, sequence})) WriteOutput(piece.mapped());
}

void EventLog::WriteOutputUpTo(int64_t monotonic_ns) {
  for (; next_output_ < output_.size() && output_[next_output_].monotonic_ns <= monotonic_ns;
       ++next_output_) {
    if (!output_[next_output_].piece) WriteOutput(next_output_);
  }
}

void EventLog::NoteDropped(abi::RowKind kind) {
  switch (kind) {
    case abi::RowKind::kCall:  // Its thread's next row shows the gap.
    case abi::RowKind::kEnd:
    case abi::RowKind::kStatement:  // Its function's count shows that it is missing.
    case abi::RowKind::kValue:
    case abi::RowKind::kMoment:
    case abi::RowKind::kOutput:   // Finish writes the output that had no mark.
    case abi::RowKind::kFailure:  // Never dropped.
      SENSORIUM_DCHECK(kind != abi::RowKind::kFailure);
      return objects.NoteGap();
    case abi::RowKind::kRaise:
    case abi::RowKind::kHandled:
      ++raises_dropped_;
      return objects.NoteGap();
    case abi::RowKind::kAccesses:  // The next one's number shows it.
      return;
    case abi::RowKind::kHeap:
      return heap.NoteUnseenChange(last_event_);
  }
  NoteUnreadableRow();
}

void EventLog::NoteUnreadableRow() {
  ++unreadable_rows_;
  objects.NoteGap();
  heap.NoteUnseenChange(last_event_);
}

void EventLog::WriteFrame(const trace::FrameRow& frame) {
  SENSORIUM_DCHECK(frame.call_event_id > 0 && frame.call_event_id <= last_event_);
  ++frames_written_;
  writer.AddFrame(frame);
}

void EventLog::WriteUnreturned(OpenFrame& frame, trace::OptionalText exception,
                               int64_t last_event) {
  frame.row.closed_by = exception ? trace::ClosedBy::kUnwind : trace::ClosedBy::kOpen;
  frame.row.unwind_exc = exception;
  WriteFrame(frame.row);
  writer.AddFrameEnd(
      {frame.row.id, frame.line == 0 ? trace::OptionalInt() : frame.line, last_event});
}

std::string EventLog::ThrownJson(uint32_t serial) {
  const auto found = contents.exceptions.find(serial);
  const ThrownException* thrown = found == contents.exceptions.end() ? nullptr : &found->second;
  json.Begin();
  json.Put("kind", "throw");
  json.Put("type", thrown == nullptr ? "" : DemangledType(thrown->mangled_type));
  json.PutNumber("serial", serial);
  if (thrown != nullptr && thrown->message) {
    json.PutMessage("msg",
                    thrown->clipped ? WithoutSplitCharacter(*thrown->message) : *thrown->message);
    if (thrown->clipped) json.PutTrue("trunc");
  } else {
    json.PutJson("unread", thrown == nullptr ? R"(["msg","type"])" : R"(["msg"])");
  }
  return std::string(json.End());
}

std::string EventLog::WayOutJson(std::string_view kind) {
  json.Begin();
  json.Put("kind", kind);
  json.Put("type", kind);
  json.Put("msg", "");
  return std::string(json.End());
}

void EventLog::WriteCheckpoint(int64_t segment, abi::Checkpoint checkpoint,
                               trace::OptionalInt after_event) {
  writer.AddCheckpoint(
      {segment, static_cast<int64_t>(checkpoint.steps), HashText(checkpoint.hash), after_event});
}

void EventLog::Finish() {
  WriteOutputUpTo(INT64_MAX);
  for (const auto& [piece, index] : unwritten_pieces_) WriteOutput(index);
  for (auto& [origin, frame] : suspended) WriteUnreturned(frame, std::nullopt, frame.last_event);
  SENSORIUM_DCHECK(frames_written_ == last_frame);
  heap.EnterEpoch(abi::HeapEpochInRow(process.outline.header.heap_epoch), last_event_);
  objects.Finish();
  origins.Flush();
}

}  // namespace sensorium::convert
