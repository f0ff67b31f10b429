#include "query/base/digest.h"

#include <sodium.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "absl/strings/escaping.h"
#include "query/base/files.h"

namespace sensorium {

std::string Hex(std::span<const unsigned char> bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string Sha256Hex(std::string_view bytes) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash;
  crypto_hash_sha256(hash.data(), UnsignedBytes(bytes), bytes.size());
  return Hex(hash);
}

std::string HmacSha256Hex(std::span<const unsigned char, 32> key, std::string_view bytes) {
  std::array<unsigned char, crypto_auth_hmacsha256_BYTES> code;
  crypto_auth_hmacsha256(code.data(), UnsignedBytes(bytes), bytes.size(), key.data());
  return Hex(code);
}

std::string RandomBytes(size_t count) {
  // Without it libsodium's generator is not safe for threads. It fails only if a mutex does.
  if (sodium_init() < 0) std::abort();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), bytes.size());
  return bytes;
}

Digest::Digest(size_t bytes) : state_{}, bytes_(bytes) {
  crypto_generichash_init(&state_, nullptr, 0, bytes);
}

Digest& Digest::Add(std::string_view text) {
  const uint64_t size = text.size();
  return AddBytes({reinterpret_cast<const char*>(&size), sizeof size}).AddBytes(text);
}

Digest& Digest::AddBytes(std::string_view bytes) {
  crypto_generichash_update(&state_, UnsignedBytes(bytes), bytes.size());
  return *this;
}

Digest& Digest::AddContents(const fs::path& path) {
  for (const fs::path& entry : ListDirectory(path)) AddContents(entry);
  return Add(ReadFile(path).value_or(""));
}

std::string Digest::Hex() const {
  crypto_generichash_state state = state_;
  std::vector<unsigned char> hash(bytes_);
  crypto_generichash_final(&state, hash.data(), hash.size());
  return sensorium::Hex(hash);
}

}  // namespace sensorium
