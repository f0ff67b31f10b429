// Gives objects their serials, and knows which of them an address lies in. From a stored
// constructor to a stored destructor a serial is exact; any other object goes by its address and
// type.
//
// An address alone never ties a pointer to an object, since its bytes may hold something else by
// now. A live object holds them if its end could not have passed unseen. A destroyed one is still
// meant by a pointer to its class if no other could have been constructed there unseen and its
// fields are as its destructor left them, since containers also move objects by copying bytes. Any
// other pointer means it only while its bytes can be nothing else's: they are free, or are its
// variable's alone.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/spool/plans.h"
#include "tools/cmake-sensorium/convert/values/heap.h"

namespace sensorium::convert {

// Owned by a frame, so that others can tell whether it is still open.
using FrameLife = std::shared_ptr<char>;

class Objects {
 public:
  struct Identity {
    int64_t serial = 0;
    std::optional<LifeEnd> destroyed = {};
  };
  struct Interior {
    const TypePlan* type = nullptr;
    Identity owner;
    uint32_t offset = 0;
  };

  Objects(trace::Writer& writer, const Heap& heap) : writer_(writer), heap_(heap) {}

  // Of the object that a pointer or a reference means.
  Identity Identify(const DecodedValue& object);
  // Of the last one that was there, for bytes that are known to hold none now.
  Identity IdentifyLast(const DecodedValue& object);
  std::optional<int64_t> SerialIfConstructed(const TypePlan& type, uint64_t address) const;
  // The outermost object that holds the address, unless that is the pointee itself. `pointee` is
  // null for a pointer to void or to text.
  std::optional<Interior> Enclosing(const TypePlan* pointee, uint64_t address);
  // Those not known to have ended whose bytes held the address, the newest first. Unlike Enclosing
  // it proves nothing, so the caller needs other evidence of what lies there.
  std::vector<Interior> LastSeenAround(uint64_t address) const;

  // For the outermost constructor and destructor only: those of bases work on the same object.
  // `holder` is the frame whose variable it is, if no other variable can have the same bytes.
  void Construct(const TypePlan& type, uint64_t address, int64_t event, const FrameLife& holder);
  void AbandonConstruction(const TypePlan& type, uint64_t address);
  // `left` is the object as its destructor left it, if that was captured.
  void Destroy(const TypePlan& type, uint64_t address, int64_t event, const LifeEnd& by,
               const DecodedValue* left);

  // Objects may have been made or ended unseen, as by calls that were only counted.
  void NoteGap() { ++gaps_; }
  void Finish();

 private:
  using Key = std::pair<uint64_t, uint32_t>;
  struct Object {
    Identity identity() const {
      return {serial, destroyed ? std::optional(destroyed_by) : std::nullopt};
    }

    int64_t serial = 0;
    const TypePlan* type = nullptr;
    trace::OptionalInt constructed;
    bool destroyed = false;
    uint64_t gaps_when_seen = 0;
    Heap::Time changed_at = 0;  // When it was made, or else destroyed.
    std::optional<size_t> hash_when_destroyed = {};
    LifeEnd destroyed_by = {};
  };
  // The bytes of an object that is inside no other.
  struct Extent {
    int64_t serial = 0;
    const TypePlan* type = nullptr;
    std::weak_ptr<char> holder = {};
  };
  using Extents = std::map<uint64_t, Extent>;

  Object& Find(const TypePlan& type, uint64_t address);
  bool IsStillDestroyed(const Object& object, uint64_t address, const TypePlan& seen_as) const;
  Extents::iterator ExtentAt(uint64_t address);
  const Object* OwnerOf(Extents::iterator extent) const;
  void ClaimExtent(const Object& object, uint64_t address, const FrameLife& holder);
  void Write(const Object& object, uint64_t address, trace::OptionalInt destroyed);

  trace::Writer& writer_;
  const Heap& heap_;
  absl::flat_hash_map<Key, Object> objects_;
  Extents extents_;  // They never overlap.
  int64_t last_serial_ = 0;
  uint64_t gaps_ = 0;
};

}  // namespace sensorium::convert
