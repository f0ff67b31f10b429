// Reading the output of CMake, Make and Ninja.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_BUILD_LOG_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_BUILD_LOG_H_

#include <optional>
#include <string>
#include <string_view>

namespace sensorium::driver {

// "12/80" or "15%", from a line that starts with such a mark.
std::optional<std::string> BuildProgress(std::string_view line);

// A screenful from the first error on, or the end of the log if no line looks like an error.
std::string FailureExcerpt(const std::string& log);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_BUILD_LOG_H_
