// The origins of one process, and the memory that joins them. Its threads share it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/origins/shadow_memory.h"

namespace sensorium::convert {

// Some memory, and the values of its first bytes.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  std::string_view values = {};
};

// In each function, `origin` says where and when something happens, and how.
class OriginLog {
 public:
  explicit OriginLog(trace::Writer& writer) : writer_(writer) {}

  OriginId Add(trace::Origin origin, const Sources& sources);
  OriginId next_id() const { return block_.first + static_cast<OriginId>(block_.origins.size()); }
  void Flush();

  // What last wrote each part of it, from its start. A part that is not as it was written becomes
  // an origin itself.
  Sources Read(const trace::Origin& origin, Region region);
  Sources WriterOf(uint64_t address);
  void Write(trace::Origin origin, Region region, const Sources& sources);
  // Each part keeps its own origin. `others` are inputs of all.
  void Copy(trace::Origin origin, Region to, uint64_t from, const Sources& others);
  void Clear(Region region) { memory_.Write(region.address, region.size, 0, {}); }
  void NoteLoan(Region region);
  // Whether a step that is logged, and is no older than `first`, gave it this value.
  bool WasWrittenSince(OriginId first, uint64_t address, char value);

  // Its first `kept` bytes are left as they are. Outside a logged call, `origin` is empty.
  void Allocate(trace::Origin origin, Region block, const Sources& sources, uint64_t kept);
  // Returns its size, or 0 if that is not known. Its bytes stay as they are until MarkFreed.
  uint64_t Free(uint64_t address);
  void MarkFreed(trace::Origin origin, Region block, const Sources& sources);

  // Whether a library copies it to the same place in a larger block that it has just allocated.
  bool IsGrowth(const trace::Origin& origin, uint64_t to, uint64_t from) const;

  void NoteUnloggedCode();
  void NoteGap();

 private:
  struct Block {
    uint64_t size;
    int64_t since_event;  // Of the statement that allocated it.
  };
  using Blocks = std::map<uint64_t, Block>;

  void Check(const trace::Origin& origin, Region region);
  bool IsByValue(const trace::Origin& reader, ShadowMemory::Byte byte) const;
  Blocks::const_iterator BlockAt(uint64_t address) const;

  trace::Writer& writer_;
  trace::OriginBlock block_;
  ShadowMemory memory_;
  Blocks blocks_;
  uint16_t flags_of_next_ = 0;
  OriginId first_after_unlogged_ = 0;
  OriginId first_after_gap_ = 0;
};

}  // namespace sensorium::convert
