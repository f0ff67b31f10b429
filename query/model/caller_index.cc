#include "query/model/caller_index.h"

#include <algorithm>
#include <tuple>

#include "query/model/tables/scans.h"

namespace sensorium::query {

CallerIndex::CallerIndex(trace::Reader& reader) {
  // A frame whose parent is missing, or not older than itself, is still shown.
  for (trace::Statement row = reader.database().Prepare(
           "SELECT iif(parent_id < id AND parent_id IN (SELECT id FROM frames), parent_id, 0),"
           " call_event_id, id FROM frames");
       row.Step();) {
    calls_.push_back({row.Int(0), row.Int(1), row.Int(2)});
  }
  if (reader.format() < trace::kFormatThatFramesEveryCall) {
    const std::string unframed =
        "WHERE kind = 'CALL' AND id NOT IN (SELECT call_event_id FROM frames)";
    for (EventScan call = EventScan::Of(reader, unframed); call.Next();) {
      const int64_t parent_id = call.Decode().parent_frame.value_or(0);
      calls_.push_back({reader.FindFrame(parent_id) ? parent_id : 0, call.id(), 0});
    }
  }
  std::ranges::sort(calls_, {}, [](const Call& call) {
    return std::tie(call.parent_id, call.event_id, call.frame_id);
  });
}

std::span<const CallerIndex::Call> CallerIndex::CallsBy(int64_t frame_id) const {
  return std::ranges::equal_range(calls_, frame_id, {}, &Call::parent_id);
}

}  // namespace sensorium::query
