#include "rt/focus.h"

#include "rt/abi/focus_spec.h"
#include "rt/pool.h"
#include "rt/rows.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::ChunkClaim;
using abi::FocusChunk;

uint32_t g_last_chunk;
uint64_t g_first_cost;  // Of the chunks that stay because they came first.
uint64_t g_first_bytes;
uint64_t g_recent_cost;

bool IsFocused(const char* file, const abi::Function& function) {
  for (const char* spec = g_control->focus; *spec != '\0'; spec += Length(spec) + 1) {
    if (abi::FocusSelects(spec, file, function.name())) return true;
  }
  return false;
}

// A child process of that case is outside any case of its own.
bool IsInSelectedCase(const Recorder& recorder) {
  const abi::Case& current = *recorder.current_case;
  return g_control->case_name[0] == '\0' || current.selected != 0 ||
         (current.index == 0 && Atomic(g_control->selected_cases_running).load() > 0);
}

// Takes the oldest chunk that has no claim out of the thread's list, but never its last two.
FocusChunk* DropOldest(abi::Thread& thread) {
  FocusChunk** oldest = nullptr;
  uint32_t newer = 0;
  for (FocusChunk** link = &thread.focus; *link != nullptr; link = &(*link)->older) {
    if (++newer > 2 && (*link)->claim == ChunkClaim::kRecent) oldest = link;
  }
  if (oldest == nullptr) return nullptr;
  FocusChunk* dropped = *oldest;
  *oldest = dropped->older;
  dropped->serial = 0;
  InOrder();
  Atomic(g_recent_cost) -= dropped->Cost();
  ReleasePages(dropped->stream.first);
  return dropped;
}

void Close(Recorder& recorder, FocusChunk& chunk, abi::Frame& innermost) {
  const bool is_among_first =
      Atomic(g_first_cost).load() < abi::kFocusEvents / 2 &&
      Atomic(g_first_bytes).load() < abi::SpoolLimit(abi::Claim::kKept, MaxBytes(), 0) / 4;
  if (chunk.claim == ChunkClaim::kRecent && is_among_first) {
    chunk.claim = ChunkClaim::kFirst;
    Atomic(g_first_cost) += chunk.Cost();
    Atomic(g_first_bytes) += chunk.stream.committed;
  }
  if (chunk.claim == ChunkClaim::kRecent) Atomic(g_recent_cost) += chunk.Cost();
  // The chunks after this one may go, and its open frames would then have no end.
  if (chunk.claim != ChunkClaim::kRecent) StoreOpenFrames(recorder, innermost, StreamKind::kKept);
}

bool BeginChunk(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  abi::Frame* innermost = thread.top;
  while ((innermost->call.marks & kInFocusChunk) == 0) innermost = innermost->parent;
  if (thread.focus != nullptr) Close(recorder, *thread.focus, *innermost);
  const bool is_over =
      g_control->retain_all == 0 && Atomic(g_recent_cost).load() > abi::kFocusEvents / 2;
  FocusChunk* chunk = is_over ? DropOldest(thread) : nullptr;
  if (chunk == nullptr) chunk = NewLasting<FocusChunk>();
  if (chunk == nullptr) return false;
  recorder.focus_chunk = ++Atomic(g_last_chunk);
  *chunk = {.older = thread.focus, .serial = recorder.focus_chunk};
  InOrder();
  thread.focus = chunk;
  // A deep stack is written again for each chunk, so it makes the chunk longer.
  recorder.focus_rows = abi::kFocusChunkRows + 2 * uint64_t{innermost->call.depth};
  for (abi::Frame* open = innermost; open->call.depth > 0; open = open->parent) {
    open->call.marks &= ~kInFocusChunk;
  }
  return StoreOpenFrames(recorder, *innermost, StreamKind::kFocus);
}

}  // namespace

void ResetFocus() { g_first_cost = g_first_bytes = g_recent_cost = 0; }

void SelectFunction(abi::Site& site, abi::Tally& tally) {
  const abi::Function& function = site.function();
  const char* file = site.module()->table() + function.file;
  tally.is_window = abi::WindowSelects(g_control->window, file, function.name()) ? 1 : 0;
  if (function.focus != 0 && IsFocused(file, function)) tally.focus = NewLasting<abi::FocusCount>();
  if (tally.focus != nullptr) {
    tally.focus->function = tally.function;
    Publish(g_header->focus_counts, tally.focus, &abi::FocusCount::older);
  }
  if (tally.focus != nullptr || tally.is_window != 0) tally.is_never_counted = 1;
}

bool EnterFocus(Recorder& recorder, abi::Frame& frame) {
  if (frame.tally->is_window != 0 && !recorder.in_window) {
    recorder.in_window = true;
    frame.call.marks |= kOpensWindow;
  }
  return frame.tally->focus != nullptr && IsInWindow(recorder);
}

bool IsInWindow(const Recorder& recorder) {
  return (recorder.in_window || g_control->window[0] == '\0') && IsInSelectedCase(recorder);
}

bool PrepareFocusChunk(Recorder& recorder, abi::Frame& frame) {
  const FocusChunk* chunk = recorder.thread->focus;
  // Room is given up by the chunk, so accesses must not make one much larger.
  constexpr uint64_t kBytesOfARow = 64;
  const bool is_full =
      chunk == nullptr || chunk->rows + chunk->access_bytes / kBytesOfARow >= recorder.focus_rows;
  if (is_full && !BeginChunk(recorder)) return false;
  return StoreOpenFrames(recorder, frame, StreamKind::kFocus);
}

bool AppendToFocus(Recorder& recorder, abi::RecordKind kind, std::initializer_list<Bytes> parts) {
  abi::Thread& thread = *recorder.thread;
  while (!Append(thread.focus->stream, abi::Claim::kKept, kind, parts)) {
    if (DropOldest(thread) == nullptr) return false;
  }
  ++thread.focus->rows;
  return true;
}

// Such a row is no event. But a statement may make any number of them, so large ones count.
bool AppendAccessesToFocus(Recorder& recorder, Bytes row, Bytes steps) {
  constexpr size_t kBytesOfAnEvent = 1024;
  if (!AppendToFocus(recorder, abi::RecordKind::kRow, {row, steps})) return false;
  FocusChunk& chunk = *recorder.thread->focus;
  chunk.rows = chunk.rows - 1 + steps.size / kBytesOfAnEvent;
  chunk.access_bytes += sizeof(abi::RecordHeader) + row.size + steps.size;
  return true;
}

void KeepRecentFocus(Recorder& recorder) {
  FocusChunk* newest = recorder.thread->focus;
  if (newest == nullptr) return;
  newest->claim = ChunkClaim::kEvidence;
  FocusChunk* before = newest->older;
  if (before == nullptr || newest->rows >= 2 * abi::kEvidenceCalls) return;
  if (before->claim == ChunkClaim::kRecent) Atomic(g_recent_cost) -= before->Cost();
  before->claim = ChunkClaim::kEvidence;
}

}  // namespace sensorium::rt
