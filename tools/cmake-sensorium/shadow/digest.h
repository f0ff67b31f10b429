// A short hash of strings and files, for telling whether something has changed.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_DIGEST_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_DIGEST_H_

#include <sodium/crypto_generichash.h>

#include <string>
#include <string_view>

#include "query/base/files.h"

namespace sensorium::driver {

class Digest {
 public:
  Digest();

  Digest& Add(std::string_view text);
  // A file's contents, or those of every file under a directory.
  Digest& AddContents(const fs::path& path);
  std::string Hex() const;

 private:
  crypto_generichash_state state_;
};

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_DIGEST_H_
