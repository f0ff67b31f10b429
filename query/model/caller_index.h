// Who called whom, in a trace that has no index for that. It is read once, whole.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "query/model/tables/reader.h"

namespace sensorium::query {

class CallerIndex {
 public:
  struct Call {
    int64_t parent_id = 0;  // 0 for a root.
    int64_t event_id = 0;
    int64_t frame_id = 0;  // 0 if it is unframed.
  };

  explicit CallerIndex(trace::Reader& reader);

  // In order.
  std::span<const Call> CallsBy(int64_t frame_id) const;
  std::span<const Call> Roots() const { return CallsBy(0); }

 private:
  std::vector<Call> calls_;  // By parent, then event.
};

}  // namespace sensorium::query
