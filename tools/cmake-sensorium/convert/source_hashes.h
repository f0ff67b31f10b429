// Digests of traced source files, each read once however many processes ran its code.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_SOURCE_HASHES_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_SOURCE_HASHES_H_

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace sensorium::convert {

class SourceHashes {
 public:
  // SHA-256 in hex, or nothing if the file cannot be read.
  std::optional<std::string> Of(const std::string& path);

 private:
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> known_;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_SOURCE_HASHES_H_
