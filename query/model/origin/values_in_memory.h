// Finds captured values by where they lay in the program's memory.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/trace/payload.h"

namespace sensorium::query {

// The smallest of `values` and their parts that holds the memory, or else the first that overlaps
// it. Its name spells its place.
std::optional<trace::Value> ValueInMemory(const std::vector<trace::Value>& values,
                                          const trace::Memory& memory);

// Its own bytes, and those of the elements that it holds elsewhere.
std::vector<trace::Memory> MemoryOf(const trace::Value& value);

bool Holds(const std::optional<trace::Memory>& outer, const trace::Memory& inner);

}  // namespace sensorium::query
