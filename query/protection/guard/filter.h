// Which system calls wait for a ruling, and which simply fail.
#pragma once

#include <linux/filter.h>

#include <vector>

#include "query/protection/guard/call.h"

namespace sensorium::guard {

// A seccomp program. Empty if it cannot be made.
std::vector<sock_filter> MakeFilter(Isolation isolation);

Ruling RuleOn(int number, Call& call);

}  // namespace sensorium::guard
