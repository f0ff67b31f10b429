// What a trace shows about whether two sightings at one address are of one object.

#ifndef QUERY_COMMANDS_FLOW_CONTINUITY_H_
#define QUERY_COMMANDS_FLOW_CONTINUITY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"

namespace sensorium::query {

// The stretch between two sightings.
struct SightingGap {
  // Strongest evidence first.
  enum class Kind : uint8_t { kAddressReused, kNewObject, kSpanned, kUnwitnessed };

  Kind kind = Kind::kUnwitnessed;
  int64_t from_event = 0;
  int64_t to_event = 0;
  int64_t witness = 0;    // The event that shows a reuse or a constructor; the frame that spans it.
  std::string name = {};  // Of the other type, or of the variable that held the object.
  bool frame_has_lines = false;
};
SENSORIUM_ENUM_NAMES(SightingGap::Kind, {kAddressReused, "address_reused"},
                     {kNewObject, "new_object"}, {kSpanned, "spanned"},
                     {kUnwitnessed, "unwitnessed"});

struct Continuity {
  enum class Basis : uint8_t {
    kSerial,
    kLifetime,      // From its constructor on, with no call left out.
    kAddress,       // And type.
    kAddressInGap,  // Its constructor was stored, but calls were only counted since.
  };

  bool IsExact() const { return basis == Basis::kSerial || basis == Basis::kLifetime; }

  Basis basis = Basis::kAddress;
  std::optional<int64_t> constructed_event;
  std::optional<int64_t> destroyed_event;
  int64_t uses_after_destroy = 0;
  std::optional<int64_t> first_use_after_destroy;

  EnumCounts<SightingGap::Kind> gaps_by_kind;
  std::vector<SightingGap> unwitnessed;  // The first few.
  // The type has its own allocator, which may hand out an old object for a constructor to run on.
  bool allocator_may_reuse = false;
};
SENSORIUM_ENUM_NAMES(Continuity::Basis, {kSerial, "serial"}, {kLifetime, "lifetime"},
                     {kAddress, "address"}, {kAddressInGap, "address_across_gap"});

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_CONTINUITY_H_
