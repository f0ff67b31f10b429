// Gives objects their serials, and knows which of them an address lies in. From a stored
// constructor to a stored destructor a serial is exact; any other object goes by its address and
// type. docs/state.md says when a pointer counts as pointing at a destroyed object.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/plans.h"

namespace sensorium::convert {

// Owned by a frame, so that others can tell whether it is still open.
using FrameLife = std::shared_ptr<char>;

class Objects {
 public:
  struct Identity {
    int64_t serial = 0;
    bool destroyed = false;
  };
  struct Interior {
    const TypePlan* type = nullptr;
    Identity owner;
    uint32_t offset = 0;
  };

  Objects(trace::Writer& writer, bool has_threads) : writer_(writer), has_threads_(has_threads) {}

  // Of the object that a pointer or a reference means.
  Identity Identify(const TypePlan& type, uint64_t address);
  std::optional<int64_t> SerialIfConstructed(const TypePlan& type, uint64_t address) const;
  // The outermost object that holds the address, unless that is the pointee itself. `pointee` is
  // null for a pointer to void or to text.
  std::optional<Interior> Enclosing(const TypePlan* pointee, uint64_t address);

  // For the outermost constructor and destructor only: those of bases work on the same object.
  void Construct(const TypePlan& type, uint64_t address, int64_t event);
  void AbandonConstruction(const TypePlan& type, uint64_t address);
  void Destroy(const TypePlan& type, uint64_t address, int64_t event, const FrameLife& destroyer);

  // Calls were counted and not stored. Any of them may have made or ended an object.
  void NoteGap() { ++gaps_; }
  void Finish();

 private:
  using Key = std::pair<uint64_t, uint32_t>;
  struct Object {
    int64_t serial = 0;
    const TypePlan* type = nullptr;
    trace::OptionalInt constructed;
    bool destroyed = false;
    uint32_t gaps_when_seen = 0;
  };
  // The bytes of an object that is inside no other.
  struct Extent {
    int64_t serial = 0;
    const TypePlan* type = nullptr;
    std::weak_ptr<char> destroyer = {};
    std::vector<uint32_t> offsets_pointed_at = {};  // By pointers that may outlive the object.
  };
  using Extents = std::map<uint64_t, Extent>;

  bool IsStillDestroyed(const Object& object, const TypePlan& seen_as) const;
  Extents::iterator ExtentAt(uint64_t address);
  const Object* OwnerOf(Extents::iterator extent) const;
  void ClaimExtent(const Object& object, uint64_t address);
  void Write(const Object& object, uint64_t address, trace::OptionalInt destroyed);

  trace::Writer& writer_;
  const bool has_threads_;
  absl::flat_hash_map<Key, Object> objects_;
  Extents extents_;  // They never overlap.
  int64_t last_serial_ = 0;
  uint32_t gaps_ = 0;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_
