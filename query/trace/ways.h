// How `cpp_ways` spells ways. A way is twice the id of a row of `cpp_points`, and one more if that
// is a condition and was true.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"
#include "rt/abi/points.h"

namespace sensorium::abi {
SENSORIUM_ENUM_NAMES(PointKind, {kEntry, "entry"}, {kCondition, "condition"}, {kArm, "arm"},
                     {kCall, "call"}, {kResult, "result"}, {kVariable, "variable"},
                     {kCheck, "check"}, {kTestEntry, "test_entry"});
}

namespace sensorium::trace {

using Ways = std::vector<uint32_t>;

// A set is a hex digit for each four ways, with the first of them in its lowest bit.
std::string SpellWaySet(const Ways& ways);
Ways ReadWaySet(std::string_view text);

// A list is a JSON array.
std::string SpellWayList(const Ways& ways);
Ways ReadWayList(std::string_view text);

}  // namespace sensorium::trace
