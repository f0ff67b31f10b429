#include "tools/cmake-sensorium/convert/values/heap.h"

#include <algorithm>
#include <utility>

namespace sensorium::convert {

void Heap::Add(abi::HeapChange change, const abi::Block& block, trace::HeapRow place,
               const Code* code) {
  constexpr uint64_t kAddressSpace = uint64_t{1} << 57;  // Beyond it the spool is damaged.
  if (std::max({block.address, block.size, block.usable}) >= kAddressSpace)
    return NoteUnseenChange(place.after_event_id);
  ++now_;
  place.id = ++last_row_;
  place.address = block.address;
  change == abi::HeapChange::kAllocate
      ? Allocate(block, place)
      : Free(block, change == abi::HeapChange::kUnmap, place, code);
  writer_.AddHeapChange(place);
  is_last_row_unseen_ = false;
}

void Heap::Allocate(const abi::Block& block, trace::HeapRow& row) {
  row.kind = "alloc";
  row.size = block.size;
  const uint64_t end = block.address + std::max({block.size, block.usable, uint64_t{1}});
  RemoveBlocksIn(block.address, end, /*keeps_remainders=*/block.usable != 0);
  blocks_[block.address] = {end, row.id, now_, block.size};
}

void Heap::Free(const abi::Block& block, bool is_unmapped, trace::HeapRow& row, const Code* code) {
  // A sanitizer does not say what it gives back to the system, which may map anything there.
  constexpr uint64_t kLargestKept = 64 << 10;
  row.kind = "free";
  Block freed = {block.address + std::max<uint64_t>(block.usable, 1)};
  if (const auto known = blocks_.find(block.address); known != blocks_.end()) {
    if (known->second.freed_at != 0) return;  // The first free is the one that ended it.
    freed = known->second;
    row.allocation_id = freed.row;
    row.size = freed.size;
  }
  freed.row = row.id;
  freed.freed_at = now_;
  freed.freed_by = {code, row.frame_id.value_or(0), static_cast<uint32_t>(row.line.value_or(0))};
  RemoveBlocksIn(block.address, freed.end, /*keeps_remainders=*/false);
  if (!is_unmapped && (block.usable != 0 || freed.size <= kLargestKept))
    blocks_[block.address] = freed;
}

// What is left of a free block stays free, but for a margin: a pointer may lie just outside its
// own.
void Heap::RemoveBlocksIn(uint64_t first, uint64_t end, bool keeps_remainders) {
  constexpr uint64_t kMargin = 8;
  auto next = blocks_.upper_bound(first);
  if (next != blocks_.begin() && std::prev(next)->second.end > first) --next;
  while (next != blocks_.end() && next->first < end) {
    auto [start, block] = *next;
    next = blocks_.erase(next);
    if (!keeps_remainders || block.freed_at == 0) continue;
    if (block.end > end + kMargin) blocks_[end + kMargin] = block;
    block.end = first - kMargin;
    if (start + kMargin < first) blocks_[start] = block;
    next = blocks_.lower_bound(first);
  }
}

void Heap::NoteUnseenChange(int64_t after_event) {
  unseen_at_ = ++now_;
  if (std::exchange(is_last_row_unseen_, true)) return;
  blocks_.clear();
  writer_.AddHeapChange({.id = ++last_row_, .kind = "unseen", .after_event_id = after_event});
}

const Heap::Block* Heap::BlockAt(uint64_t address) const {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  const Block& block = std::prev(after)->second;
  return address < block.end ? &block : nullptr;
}

const Heap::Block* Heap::FreeAt(uint64_t address, Time time) const {
  const Block* block = address == 0 ? nullptr : BlockAt(address);
  return block != nullptr && block->freed_at != 0 && block->freed_at <= time ? block : nullptr;
}

Heap::Freeing Heap::FreeUnder(const DecodedValue& value, Time read_at) const {
  if (value.kind == DecodedValue::Kind::kUninitialised) return {};
  const Block* block = FreeAt(value.first_address, read_at);
  if (block == nullptr && value.address != value.first_address)
    block = FreeAt(value.address, read_at);
  if (block == nullptr) block = FreeAt(value.elements, read_at);
  return block == nullptr ? Freeing() : Freeing{block->row, block->freed_by};
}

bool Heap::WasAllocatedSince(uint64_t address, Time time) const {
  const Block* block = BlockAt(address);
  return block != nullptr && block->allocated_at > time;
}

}  // namespace sensorium::convert
