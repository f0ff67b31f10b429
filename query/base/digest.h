// Hashes and random bytes, from libsodium.
#pragma once

#include <sodium/crypto_generichash.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace sensorium {

// Between our strings and libsodium's bytes.
std::string Hex(std::span<const unsigned char> bytes);
inline const unsigned char* UnsignedBytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// 64 hex digits each.
std::string Sha256Hex(std::string_view bytes);
std::string HmacSha256Hex(std::span<const unsigned char, 32> key, std::string_view bytes);

// Fit for a key.
std::string RandomBytes(size_t count);

// A BLAKE2b hash that is fed in pieces, for telling whether something has changed.
class Digest {
 public:
  explicit Digest(size_t bytes = crypto_generichash_BYTES_MIN);

  // Behind its length, so that no two sequences of texts give the same bytes.
  Digest& Add(std::string_view text);
  // For a caller that keeps its pieces apart itself.
  Digest& AddBytes(std::string_view bytes);
  // A file's contents, or those of every file under a directory.
  Digest& AddContents(const std::filesystem::path& path);

  std::string Hex() const;

 private:
  crypto_generichash_state state_;
  size_t bytes_;
};

}  // namespace sensorium
