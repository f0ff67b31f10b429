#include "rt/allocations.h"

#include "rt/own_stack.h"
#include "rt/rows.h"

namespace sensorium::rt {
namespace {

// What a test framework does before and between its cases is of no interest.
bool IsFrameworksOwn(const Recorder& recorder) {
  const abi::Thread& thread = *recorder.thread;
  return recorder.current_case->index == 0 &&
         thread.top->call.number <= thread.segment->calls_at_start &&
         (thread.calls == 0 || g_header->cases->index != 0);
}

bool WithinCaseHeapRows(abi::Case& current) {
  return g_control->retain_all != 0 || current.selected != 0 ||
         Atomic(current.heap_rows).fetch_add(1, std::memory_order_relaxed) < abi::kCaseHeapRows;
}

bool StoreHeapRow(Recorder& recorder, const abi::Block& block, abi::HeapChange change,
                  const HeapMoment& moment) {
  // A new segment, or a signal handler's row, would have a later time than this row.
  if (recorder.sequence != moment.sequence || recorder.thread->calls != moment.calls ||
      IsFrameworksOwn(recorder)) {
    return false;
  }
  abi::Segment& segment = *recorder.thread->segment;
  abi::Row row = NoteRow(recorder, abi::RowKind::kHeap, moment.ticks);
  row.detail = static_cast<uint8_t>(change);
  row.heap_epoch = moment.epoch;
  recorder.has_enough_heap_rows = recorder.out_of_room ||
                                  !WithinCaseHeapRows(*recorder.current_case) ||
                                  !Append(segment.stream, abi::Claim::kCase, abi::RecordKind::kRow,
                                          {BytesOf(row), BytesOf(block)});
  if (!recorder.has_enough_heap_rows) ++segment.heap_rows;
  return !recorder.has_enough_heap_rows;
}

}  // namespace

SENSORIUM_ON_OWN_STACK(void, StoreHeapChange, const abi::Block& block, abi::HeapChange change,
                       const HeapMoment* freed_at) {
  const Probe probe;
  if (probe.recorder() == nullptr ||
      !StoreHeapRow(*probe.recorder(), block, change,
                    freed_at != nullptr ? *freed_at : HeapMoment::Now())) {
    NoteUnseenHeapChange();
  }
}

void StoreAllocation(const abi::Block& block) {
  StoreHeapChange(block, abi::HeapChange::kAllocate, nullptr);
}

void StoreFree(const abi::Block& block, abi::HeapChange change, const HeapMoment& moment) {
  StoreHeapChange(block, change, &moment);
}

}  // namespace sensorium::rt
