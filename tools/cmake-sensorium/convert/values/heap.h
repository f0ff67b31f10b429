// Follows the recorded allocations and frees, writes them to cpp_heap, and knows which addresses
// are free.
//
// It knows only what happened since the last moment at which something may have been missed. A
// freed block is then free until an allocation overlaps it, so "freed" is never a guess.
#pragma once

#include <cstdint>

#include "absl/container/btree_map.h"
#include "query/trace/writer.h"
#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/values/life_end.h"
#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

class Heap {
 public:
  // Grows with each change, seen or not.
  using Time = uint64_t;

  struct Freeing {
    int64_t row = 0;  // 0 if there was none.
    LifeEnd place;
  };

  explicit Heap(trace::Writer& writer) : writer_(writer) {}

  // `place` has the row's event, segment, frame and line; `code` is that frame's.
  void Add(abi::HeapChange change, const abi::Block& block, trace::HeapRow place, const Code* code);
  // Comes before each timed row.
  void EnterEpoch(uint16_t epoch, int64_t after_event) {
    if (epoch != epoch_) NoteUnseenChange(after_event);
    epoch_ = epoch;
  }
  void NoteUnseenChange(int64_t after_event);

  bool IsFree(uint64_t address) const { return FreeAt(address, now_) != nullptr; }
  // The free of the block that the value was read from, at that time.
  Freeing FreeUnder(const DecodedValue& value, Time read_at) const;

  Time now() const { return now_; }
  bool WasAllocatedSince(uint64_t address, Time time) const;
  bool HasUnseenChangeSince(Time time) const { return unseen_at_ > time; }

 private:
  struct Block {
    uint64_t end = 0;
    int64_t row = 0;  // Of its allocation, or else of its free.
    Time allocated_at = 0;
    uint64_t size = 0;  // As asked for.
    Time freed_at = 0;
    LifeEnd freed_by = {};
  };

  const Block* BlockAt(uint64_t address) const;
  const Block* FreeAt(uint64_t address, Time time) const;
  void Allocate(const abi::Block& block, trace::HeapRow& row);
  void Free(const abi::Block& block, bool is_unmapped, trace::HeapRow& row, const Code* code);
  void RemoveBlocksIn(uint64_t first, uint64_t end, bool keeps_remainders);

  trace::Writer& writer_;
  absl::btree_map<uint64_t, Block> blocks_;  // They never overlap.
  int64_t last_row_ = 0;
  bool is_last_row_unseen_ = true;
  uint16_t epoch_ = 0;
  Time now_ = 0;
  Time unseen_at_ = 0;
};

}  // namespace sensorium::convert
