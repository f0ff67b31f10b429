// Which directories a build of the shadow tree may really write to.
//
// Private are the project's sources and build tree, and what lies around them, since `..` and
// absolute paths lead there. Shared are the shadow tree, the store, and the places that the user
// has given to all programs: the temporary and home directories, and any that a variable names,
// such as a compiler's or a package manager's cache.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

// As rt/abi/view.h has them. `outputs` are directories that the project says it builds into.
std::vector<std::string> ViewRules(const Project& project, const fs::path& store,
                                   const std::set<fs::path>& outputs);

}  // namespace sensorium::driver
