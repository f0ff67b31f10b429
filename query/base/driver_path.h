#ifndef QUERY_BASE_DRIVER_PATH_H_
#define QUERY_BASE_DRIVER_PATH_H_

#include <filesystem>
#include <string>

namespace sensorium::query {

// The one that was installed with this program, or else the one on PATH. Empty if there is neither.
std::filesystem::path FindDriver(const std::string& name);

}  // namespace sensorium::query

#endif  // QUERY_BASE_DRIVER_PATH_H_
