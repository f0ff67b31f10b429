// The guard's plumbing. It starts once for each experiment, so it loads no library for this.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::guard {

// Why a step of the set-up failed. Empty if it did not.
using Failure = std::string;
// "cannot WHAT: " and errno's text.
Failure Cannot(const std::string& what);

// Each gives nothing if it cannot be read.
std::string TextOf(const std::string& path);
std::string LinkTarget(const std::string& path);
std::vector<std::string> NamesIn(const std::string& directory);

// "/proc/PID/REST".
std::string ProcPath(int64_t pid, std::string_view rest);
// The number after `label` in a file of /proc, or 0.
int64_t NumberAfter(const std::string& text, std::string_view label);

// For absolute paths without links. A directory is within itself.
bool Within(std::string_view path, std::string_view directory);
std::string ParentOf(const std::string& path);

}  // namespace sensorium::guard
