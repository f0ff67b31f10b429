#include "query/base/driver_path.h"

#include "query/base/process.h"

namespace sensorium::query {

std::filesystem::path FindDriver(const std::string& name) {
  std::filesystem::path beside = Resolved("/proc/self/exe").parent_path() / name;
  return IsFile(beside) ? beside : FindOnPath(name);
}

}  // namespace sensorium::query
