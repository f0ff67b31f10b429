// The cases that came out differently in two runs.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/commands/diff/side.h"

namespace sensorium::query {

struct VerdictChange {
  std::optional<std::string> task;  // Absent for the process as a whole.
  std::string a;
  std::string b;
};

// In A's order. Cases are paired by name, and those of one name in the order that they ran. The
// process counts only if no case accounts for it, and if `same_command`.
std::vector<VerdictChange> FindVerdictChanges(const Side& a, const Side& b,
                                              const std::optional<std::string>& only_task,
                                              bool same_command);

}  // namespace sensorium::query
