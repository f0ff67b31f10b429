#include "query/base/programs.h"

#include "query/base/process.h"

namespace sensorium {

const fs::path& OwnPath() {
  static const fs::path kPath = Resolved("/proc/self/exe");
  return kPath;
}

fs::path FindDriver(const std::string& name) {
  fs::path beside = OwnPath().parent_path() / name;
  return IsFile(beside) ? beside : FindOnPath(name);
}

}  // namespace sensorium
