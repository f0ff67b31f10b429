// Stores the allocations and frees that are made under a stored call.
//
// Any other is only noted, by making Header::heap_epoch odd. The next stored row makes it even
// again and carries the result, so two rows with one epoch have nothing unseen between them. That
// is what lets the converter say that a block is still free.
#pragma once

#include <cstdint>

#include "rt/abi/spool.h"
#include "rt/journal.h"
#include "rt/pool.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {

// For a row that is being written.
inline uint16_t HeapEpoch() {
  uint32_t epoch = Atomic(g_header->heap_epoch).load();
  while (epoch % 2 != 0 && !Atomic(g_header->heap_epoch).compare_exchange_weak(epoch, epoch + 1)) {
  }
  return abi::HeapEpochInRow(epoch);
}

inline void NoteUnseenHeapChange() {
  if (Atomic(g_header->heap_epoch).load() % 2 == 0) Atomic(g_header->heap_epoch) |= 1;
}

inline bool StoresHeapChanges() {
  if (Epoch() == 0 || t_local.gate == kBusyGate || t_local.recorder == nullptr) return false;
  const abi::Frame* frame = InnermostFrameIfAny(*t_local.thread);
  return frame != nullptr && (frame->call.marks & (kInCaseStream | kInFocusChunk)) != 0 &&
         !t_local.recorder->has_enough_heap_rows;
}

// A free is timed before it happens and an allocation after, so that when a block passes from one
// thread to another its rows are in order.
struct HeapMoment {
  static HeapMoment Now() {
    return {HeapEpoch(), t_local.recorder->sequence, abi::CallsOf(*t_local.thread), Ticks()};
  }

  uint16_t epoch;
  uint64_t sequence;
  uint64_t calls;
  uint64_t ticks;
};

// Both only if StoresHeapChanges.
void StoreAllocation(const abi::Block& block);
void StoreFree(const abi::Block& block, abi::HeapChange change, const HeapMoment& moment);

}  // namespace sensorium::rt
