#include "query/analysis/driver_path.h"

#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::query {

std::filesystem::path FindDriver(const std::string& name) {
  std::filesystem::path beside = driver::Resolved("/proc/self/exe").parent_path() / name;
  return driver::IsFile(beside) ? beside : driver::FindOnPath(name);
}

}  // namespace sensorium::query
