// Knows which addresses on one thread's stack belong to calls that have finished, and to which.
//
// An address is dead if it lies below the innermost call, or in a running call that lets the
// address of no variable out. That holds whatever was not stored. Later calls use the same bytes,
// so the last call to cover an address need not be the one that the pointer came from. Going by
// the pointers of the same type to that address, it is the call that handed one out as it returned;
// or the only function that held the address when they were seen; or, if none was seen, the only
// finished call of the case that could have let it out. Otherwise no call is named.
//
// A thread may also run on other stacks, as fibers and signal handlers do. A call that does not lie
// where the next one on the thread's own stack would is left out, and then nothing is dead.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/values/life_end.h"
#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

class MachineStack {
 public:
  enum class Moment : uint8_t { kEntry, kInside, kExit };

  // Depths are those of the shadow stack.
  void Enter(uint32_t depth, const abi::StackExtent& extent, const Code& code, int64_t frame);
  void LeaveFrom(uint32_t depth);
  void ForgetFinishedCalls();

  // Says when the values that follow were read, and which call was then the innermost.
  void ReadAt(Moment moment, uint32_t depth);

  bool IsDead(uint64_t address) const;
  // The first dead address on the way to the value, or 0.
  uint64_t DeadAddressUnder(const DecodedValue& value) const;
  // For each value that is written. Nothing unless it was read from a dead address.
  std::optional<LifeEnd> Follow(const DecodedValue& value);

 private:
  struct Call {
    uint32_t depth = 0;
    uint64_t low = 0;
    uint64_t high = 0;
    abi::StackUse use = abi::StackUse::kUnknown;
    LifeEnd end;
  };
  using Target = std::tuple<uint64_t, uint32_t, uint32_t>;  // Address, class and size.

  struct Owner {
    LifeEnd end;
    int64_t found_dead_in = 0;  // The newest frame that was given a dead pointer to it.
    bool handed_it_out = false;
  };

  static Target TargetOf(const DecodedValue& value, uint64_t address);
  const Call* CallAt(uint64_t address) const;
  LifeEnd OnlyFinishedCallAt(uint64_t address) const;
  void NoteOwner(const Target& target, const Call* call);

  std::vector<Call> running_;  // Outermost first, so at falling addresses.
  // What the thread's own stack has been seen to span.
  uint64_t lowest_ = 0;
  uint64_t highest_ = 0;

  bool knows_innermost_ = false;
  Moment moment_ = Moment::kInside;

  absl::flat_hash_map<Target, Owner> owners_;
  // The last call of each function at each place, by its high end. Only those that are kShared.
  absl::btree_map<std::pair<uint64_t, int64_t>, Call> finished_;
  uint64_t largest_finished_ = 0;
};

}  // namespace sensorium::convert
