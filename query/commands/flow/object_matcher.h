#ifndef QUERY_COMMANDS_FLOW_OBJECT_MATCHER_H_
#define QUERY_COMMANDS_FLOW_OBJECT_MATCHER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/commands/flow/gap_judge.h"
#include "query/commands/flow/lifetime.h"
#include "query/commands/flow/sightings.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {

// The object of `flow --object`, and pointers into it.
class ObjectMatcher final : public SightingMatcher {
 public:
  // Gaps and faults are counted from the first sighting after the event `after`.
  ObjectMatcher(Recording& recording, const trace::Value& object, int64_t after);

  // `Cart#3`
  std::string Describe() const;

  bool MayConcern(EventScan& event, std::string_view json) const override;
  bool Is(const trace::Value& capture) const override;
  std::string Remark(const trace::Value& capture) const override;
  void Observe(EventScan& event, const trace::Payload& payload, bool is_sighting,
               Sighting* row) override;

  // Once the search is over. Where identity proves exact, the rows lose their gaps.
  Continuity Conclude(std::vector<Sighting>& page);

 private:
  using Role = lang::Dialect::Role;

  bool IsItself(const trace::Value& capture) const;
  std::optional<int64_t> OffsetOf(const trace::Value& capture) const;
  Role RoleOf(EventScan& event);
  void NoteOtherTypes(int64_t event_id, const trace::Value& capture);
  void GatherEvidence(EventScan& event, const trace::Payload& payload);
  bool IsUseAfterDestroy(EventScan& event, const trace::Payload& payload);
  std::string Milestone(EventScan& event, const trace::Payload& call);

  Recording& recording_;
  const lang::Dialect& dialect_;
  const int64_t oid_;
  const std::string type_;
  const bool has_serial_;  // From cmake-sensorium, so that its bases have it too.
  const int64_t after_;
  Lifetime life_;
  GapJudge judge_;
  std::map<int64_t, Role> roles_;  // By code.
  int64_t last_sighting_ = 0;
  bool was_constructed_ = false;
  bool was_destroyed_ = false;
  Continuity continuity_;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_OBJECT_MATCHER_H_
