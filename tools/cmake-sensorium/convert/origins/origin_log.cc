// A read depends on the last logged write of each of its bytes. Not all code logs, so each read is
// checked against the value of that write: if they differ, something else wrote it, and the read
// gets an origin that says so. If they agree and traced code without a log has run in between, the
// match is by value alone, and is marked.
#include "tools/cmake-sensorium/convert/origins/origin_log.h"

#include <utility>
#include <vector>

namespace sensorium::convert {

using trace::Origin;

namespace {

// Beyond these, a region's further parts count as one.
constexpr size_t kMostCopiedParts = 1024;
constexpr uint64_t kMostBytesVisited = 1 << 16;

}  // namespace

OriginId OriginLog::Add(Origin origin, const Sources& sources) {
  const OriginId id = next_id();
  if (id >= trace::kMostOrigins) return 0;
  origin.flags |= std::exchange(flags_of_next_, 0);
  if (sources.is_copy) origin.flags |= Origin::kIsCopy;
  if (sources.has_more) origin.flags |= Origin::kHasMoreInputs;
  block_.Add(origin, sources.inputs());
  if (block_.origins.size() == trace::OriginBlock::kMostSize) Flush();
  return id;
}

void OriginLog::Flush() {
  if (block_.origins.empty()) return;
  writer_.AddOrigins({block_.first, block_.origins.front().after_event, block_.Encode()});
  block_.first = next_id();
  block_.origins.clear();
  block_.inputs.clear();
  if (memory_.EmptyIfFull()) NoteGap();
}

void OriginLog::NoteUnloggedCode() {
  first_after_unlogged_ = next_id();
  flags_of_next_ |= Origin::kAfterUnlogged;
}

void OriginLog::NoteGap() {
  NoteUnloggedCode();
  first_after_gap_ = next_id();
}

bool OriginLog::IsByValue(const Origin& reader, ShadowMemory::Byte byte) const {
  return byte.is_lent ||
         byte.origin < (reader.Has(Origin::kIsLocal) ? first_after_gap_ : first_after_unlogged_);
}

// If one byte of a number differs, all of it was written.
void OriginLog::Check(const Origin& origin, Region region) {
  const bool is_number = region.size <= sizeof(uint64_t);
  const auto differs = [&](size_t index) {
    const ShadowMemory::Byte byte = memory_.At(region.address + index);
    return byte.has_value && byte.value != region.values[index];
  };
  for (size_t first = 0; first < region.values.size(); ++first) {
    const bool is_overwritten = differs(first);
    if (!is_overwritten && (!is_number || first != 0 || memory_.At(region.address).origin != 0))
      continue;
    size_t end = is_number ? region.values.size() : first + 1;
    while (end < region.values.size() && differs(end)) ++end;
    if (is_number) first = 0;
    Origin found = origin;
    found.kind = Origin::Kind::kAlreadyThere;
    found.flags &= Origin::kByLibrary | Origin::kInTestCode;
    if (is_overwritten) found.flags |= Origin::kOverwritten;
    found.address = region.address + first;
    found.size = static_cast<uint32_t>(end - first);
    memory_.Write(found.address, found.size, Add(found, {}),
                  region.values.substr(first, found.size));
    first = end - 1;
  }
}

Sources OriginLog::Read(const Origin& origin, Region region) {
  Check(origin, region);
  Sources sources;
  ShadowMemory::Byte newest;
  OriginId last = 0;
  for (uint64_t index = 0; index < std::min(region.size, kMostBytesVisited); ++index) {
    const ShadowMemory::Byte byte = memory_.At(region.address + index);
    if (byte.origin > newest.origin) newest = byte;
    if (byte.origin != last) sources.Add(byte.origin, Role::kValue, IsByValue(origin, byte));
    last = byte.origin;
  }
  // Only the bytes of a number that differed were seen to be written.
  if (newest.is_found && region.size <= sizeof(uint64_t)) {
    sources = {};
    sources.Add(newest.origin, Role::kValue, IsByValue(origin, newest));
  }
  sources.is_copy = sources.inputs().size() == 1;
  return sources;
}

Sources OriginLog::WriterOf(uint64_t address) {
  const ShadowMemory::Byte byte = memory_.At(address);
  Sources sources;
  sources.Add(byte.origin, Role::kValue, IsByValue({}, byte));
  return sources;
}

void OriginLog::Write(Origin origin, Region region, const Sources& sources) {
  if (region.size == 0) return;
  bool is_unchanged = region.values.size() == region.size;
  for (size_t index = 0; is_unchanged && index < region.size; ++index) {
    const ShadowMemory::Byte byte = memory_.At(region.address + index);
    is_unchanged = byte.has_value && byte.value == region.values[index];
  }
  if (is_unchanged) origin.flags |= Origin::kUnchanged;
  origin.address = region.address;
  origin.size = static_cast<uint32_t>(region.size);
  memory_.Write(region.address, region.size, Add(origin, sources), region.values,
                origin.kind == Origin::Kind::kFoundChanged);
}

void OriginLog::Copy(Origin origin, Region to, uint64_t from, const Sources& others) {
  struct Part {
    uint64_t offset;
    ShadowMemory::Byte byte;
  };
  // All is read first, since the two may overlap.
  Origin reader = origin;
  reader.flags &= ~Origin::kIsLocal;
  Check(reader, {from, to.size, to.values});
  std::vector<Part> parts;
  std::string values(to.values);
  uint64_t visited = 0;
  for (; visited < std::min(to.size, kMostBytesVisited); ++visited) {
    const ShadowMemory::Byte byte = memory_.At(from + visited);
    const bool is_new = parts.empty() || byte.origin != parts.back().byte.origin;
    if (is_new && parts.size() == kMostCopiedParts) break;
    if (is_new) parts.push_back({visited, byte});
    if (visited == values.size() && byte.has_value) values += byte.value;
  }
  const bool is_whole = visited == to.size;
  if (!is_whole) parts.push_back({visited, {}});
  if (IsGrowth(origin, to.address, from)) origin.flags |= Origin::kIsMove;
  for (size_t index = 0; index < parts.size(); ++index) {
    const auto [offset, byte] = parts[index];
    const uint64_t size = (index + 1 < parts.size() ? parts[index + 1].offset : to.size) - offset;
    Sources sources;
    sources.Add(byte.origin, Role::kValue, IsByValue(reader, byte));
    sources.is_copy = byte.origin != 0;
    sources.has_more = !is_whole && index + 1 == parts.size();
    sources.Add(others, Role::kValue);
    const std::string_view known = std::string_view(values).substr(std::min(offset, values.size()));
    Write(origin, {to.address + offset, size, known.substr(0, size)}, sources);
  }
}

void OriginLog::NoteLoan(Region region) {
  for (uint64_t index = 0; index < region.values.size(); ++index) {
    ShadowMemory::Byte byte = memory_.At(region.address + index);
    byte.is_lent = true;
    memory_.Set(region.address + index, byte);
  }
}

bool OriginLog::WasWrittenSince(OriginId first, uint64_t address, char value) {
  const ShadowMemory::Byte byte = memory_.At(address);
  return byte.origin >= first && byte.has_value && byte.value == value;
}

OriginLog::Blocks::const_iterator OriginLog::BlockAt(uint64_t address) const {
  auto block = blocks_.upper_bound(address);
  if (block == blocks_.begin()) return blocks_.end();
  --block;
  return address - block->first < block->second.size ? block : blocks_.end();
}

bool OriginLog::IsGrowth(const Origin& origin, uint64_t to, uint64_t from) const {
  if (!origin.Has(Origin::kByLibrary)) return false;
  const auto larger = BlockAt(to);
  if (larger == blocks_.end() || larger->second.since_event != origin.since_event) return false;
  const auto smaller = BlockAt(from);
  return smaller != blocks_.end() && smaller->second.size < larger->second.size &&
         to - larger->first == from - smaller->first;
}

void OriginLog::Allocate(Origin origin, Region block, const Sources& sources, uint64_t kept) {
  blocks_.erase(blocks_.lower_bound(block.address),
                blocks_.lower_bound(block.address + block.size));
  blocks_[block.address] = {block.size, origin.since_event};
  origin.kind = Origin::Kind::kAllocated;
  const Region fresh = {block.address + kept, block.size - kept};
  origin.since_event == 0 ? Clear(fresh) : Write(origin, fresh, sources);
}

uint64_t OriginLog::Free(uint64_t address) {
  const auto block = blocks_.extract(address);
  return block ? block.mapped().size : 0;
}

void OriginLog::MarkFreed(Origin origin, Region block, const Sources& sources) {
  const auto next = blocks_.lower_bound(block.address);
  const bool is_used_again = BlockAt(block.address) != blocks_.end() ||
                             (next != blocks_.end() && next->first < block.address + block.size);
  origin.kind = Origin::Kind::kFreed;
  if (!is_used_again) origin.since_event == 0 ? Clear(block) : Write(origin, block, sources);
}

}  // namespace sensorium::convert
