#ifndef QUERY_COMMANDS_FLOW_GAP_JUDGE_H_
#define QUERY_COMMANDS_FLOW_GAP_JUDGE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/commands/flow/continuity.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

// Gathers evidence about an address as the events go by, and classifies each gap between sightings.
class GapJudge {
 public:
  using IsObject = std::function<bool(const trace::Value&)>;

  GapJudge(trace::Reader& reader, IsObject is_object)
      : reader_(reader), is_object_(std::move(is_object)) {}

  // Whether a variable of this frame holds the object, so that its rows must be seen.
  bool Watches(trace::OptionalInt frame_id) const {
    return frame_id && holders_.contains(*frame_id);
  }

  void NoteOtherType(int64_t event_id, const std::string& type);
  void NoteConstructor(int64_t event_id);

  // For each event that is a sighting or is watched, after the notes about it. Gives the gap that
  // it ends.
  std::optional<SightingGap> Pass(EventScan& event, const trace::Payload& payload,
                                  bool is_sighting);

 private:
  struct Holder {
    std::vector<std::string> names;
    trace::OptionalInt last_event;  // Of a frame that ended without a RETURN.
  };

  void Release(int64_t frame_id, const trace::Payload& line);
  void Hold(EventScan& event, const trace::Payload& payload);
  SightingGap Classify(int64_t to_event);

  trace::Reader& reader_;
  IsObject is_object_;
  std::map<int64_t, Holder> holders_;  // By frame.
  std::optional<int64_t> last_sighting_;
  std::optional<SightingGap> evidence_;  // The strongest since then.
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_GAP_JUDGE_H_
