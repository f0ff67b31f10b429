// What --focus and --window select among the functions that a shadow tree's objects define.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/shadow/unit_index.h"

namespace sensorium::driver {

// Whether `focus` selects a function whose code in this unit has no statement probes yet.
bool NeedsRecompiling(const UnitIndex& unit, const std::vector<std::string>& focus);

class TracedFunctions {
 public:
  explicit TracedFunctions(const std::vector<fs::path>& objects);

  // Each fails, with the closest names, if the spec selects nothing.
  absl::Status CheckFocus(const std::string& spec) const;
  absl::Status CheckWindow(const std::string& spec) const;

 private:
  absl::Status NoMatchError(const char* option, const std::string& spec) const;

  std::set<std::pair<std::string, std::string>> functions_;  // File and qualname.
};

}  // namespace sensorium::driver
