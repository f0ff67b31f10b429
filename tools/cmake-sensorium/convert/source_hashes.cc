#include "tools/cmake-sensorium/convert/source_hashes.h"

#include <sodium/crypto_hash_sha256.h>

#include "absl/strings/escaping.h"
#include "tools/cmake-sensorium/support/files.h"

namespace sensorium::convert {

std::optional<std::string> SourceHashes::Of(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = known_.try_emplace(path);
  if (const auto text = is_new && driver::IsFile(path) ? driver::ReadFile(path) : std::nullopt) {
    std::string digest(crypto_hash_sha256_BYTES, '\0');
    crypto_hash_sha256(reinterpret_cast<unsigned char*>(digest.data()),
                       reinterpret_cast<const unsigned char*>(text->data()), text->size());
    entry->second = absl::BytesToHexString(digest);
  }
  return entry->second;
}

}  // namespace sensorium::convert
