// The runs that `gc` must keep: `pins.json` in the store.

#pragma once

#include <functional>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {

// Hands `use` the pinned run ids, and saves them if it changed them and succeeded. No other process
// can pin or unpin meanwhile. A file that cannot be understood is an error, and is left alone.
absl::Status WithPins(const Store& store,
                      const std::function<absl::Status(std::set<std::string>&)>& use);

}  // namespace sensorium::trace
