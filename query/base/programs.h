// Where our own programs are, and what the others need to know of the driver.
#pragma once

#include <filesystem>
#include <string>

namespace sensorium {

inline constexpr char kDriverName[] = "cmake-sensorium";
// The driver's exit status when it is the driver that failed.
inline constexpr int kDriverFailure = 2;
// Holds the driver's own files, and marks a directory as a shadow tree.
inline constexpr char kStateDirectoryName[] = ".sensorium-shadow";

// This program as it was when first asked for, since a rebuild unlinks it.
const std::filesystem::path& OwnPath();

// The one that was installed with this program, or else the one on PATH. Empty if there is neither.
std::filesystem::path FindDriver(const std::string& name);

}  // namespace sensorium
