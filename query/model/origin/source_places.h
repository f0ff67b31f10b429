// Turns a place as the source spells it, `v[i]`, into the one that it was at some moment, `v[3]`.

#pragma once

#include <optional>
#include <string>

#include "query/model/origin/frame_history.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct NamedPlace {
  Place place;
  std::string name;
};

// It stops before an index that cannot be worked out. A member or a global may go by its bare name.
std::optional<NamedPlace> ResolvePlace(Recording& recording, const FrameHistory& history,
                                       FrameHistory::Moment moment, const std::string& spelling);

// A part of `whole`.
NamedPlace Extended(NamedPlace whole, Steps steps);

}  // namespace sensorium::query
