// What the command uses, against its bounds. It is sampled, since a resource limit would count the
// address space that a sanitizer only reserves, would be for each process, and would not bind root.
#pragma once

#include <string>

#include "query/protection/guard/messages.h"
#include "query/protection/guard/own_files.h"

namespace sensorium::guard {

// The bound that it has passed, in words. Empty if none.
std::string ExceededBound(const Request& request, const OwnFiles& files);

std::string TooManyFileBytes(const Bounds& bounds);

}  // namespace sensorium::guard
