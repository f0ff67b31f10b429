#pragma once

#include "query/trace/payload.h"

namespace sensorium::query {

// Whether two captures say the same, so far as they go. How a value was reached does not count: the
// name of its place, a pointer or wrapper around it, or the address of a container.
bool IsSameValue(const trace::Value& a, const trace::Value& b);

}  // namespace sensorium::query
