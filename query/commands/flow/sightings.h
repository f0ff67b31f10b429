// Looks for a value or an object among the captures of CALL, RETURN and LINE rows.

#ifndef QUERY_COMMANDS_FLOW_SIGHTINGS_H_
#define QUERY_COMMANDS_FLOW_SIGHTINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/commands/flow/continuity.h"
#include "query/model/scope.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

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
  std::vector<Sighting> page;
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
};

Sightings FindSightings(Recording& recording, const Scope& scope, SightingMatcher& matcher,
                        int64_t after, int64_t limit);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_SIGHTINGS_H_
