// Looks for a value or an object among the captures of CALL, RETURN and LINE rows.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/language/dialect.h"
#include "query/model/scope.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"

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

// What a trace shows about whether the sightings at one address are of one object.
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

struct Sighting {
  trace::Event event;
  std::string qualname;
  std::optional<std::string> other_thread;  // Under --task, if it is not the task's own.
  std::vector<std::string> labels;          // Such as `arg items[1].qty`.

  // Of an object.
  std::string milestone = {};  // What the call does to it, such as `constructed`.
  bool is_use_after_destroy = false;
  std::optional<SightingGap> gap = {};  // Since the sighting before.
};

struct Sightings {
  std::vector<Sighting> rows;
  int64_t events = 0;
  int64_t captures = 0;
  int64_t events_before = 0;  // Those that --after left out.

  int64_t events_searched = 0;
  int64_t captures_searched = 0;
  int64_t captures_truncated = 0;
  int64_t partial_rows = 0;
};

// What is looked for.
class SightingMatcher {
 public:
  virtual ~SightingMatcher() = default;

  // `the number 5`, so that a user sees how it was taken; `Cart#3`.
  virtual std::string Describe() const = 0;

  // Whether the event needs decoding, judged by JSON that cmake-sensorium wrote. It may err only
  // towards yes.
  virtual bool MayConcern(EventScan& event, std::string_view json) const = 0;
  virtual bool Is(const trace::Value& capture) const = 0;

  // Whether to look at what a statement only read: a condition's operands, and `known` variables.
  virtual bool CountsReadings() const { return false; }
  virtual bool CouldBeIn(const UnseenContents& unseen) const { return unseen.anything; }
  // What follows a capture's label.
  virtual std::string Remark(const trace::Value& /*capture*/) const { return ""; }
  // Sees each decoded event, before and after `--after` alike. `row` is null unless it is shown.
  virtual void Observe(EventScan& /*event*/, const trace::Payload& /*payload*/,
                       bool /*is_sighting*/, Sighting* /*row*/) {}
  // Once the search is over. Where identity proves exact, the rows lose their gaps.
  virtual std::optional<Continuity> Conclude(std::vector<Sighting>& /*rows*/) {
    return std::nullopt;
  }
};

// The literal of `flow --value`.
std::unique_ptr<SightingMatcher> MatchValue(const lang::Dialect& dialect, const std::string& typed);

// The object of `flow --object`, and pointers into it. Gaps and faults are counted from the first
// sighting after the event `after`.
std::unique_ptr<SightingMatcher> MatchObject(Recording& recording, const trace::Value& object,
                                             int64_t after);

Sightings FindSightings(Recording& recording, const Scope& scope, SightingMatcher& matcher,
                        int64_t after, int64_t limit);

}  // namespace sensorium::query
