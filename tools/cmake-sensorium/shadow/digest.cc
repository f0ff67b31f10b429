#include "tools/cmake-sensorium/shadow/digest.h"

#include <array>
#include <cstdint>

#include "absl/strings/escaping.h"

namespace sensorium::driver {
namespace {

constexpr size_t kDigestBytes = crypto_generichash_BYTES_MIN;

}  // namespace

Digest::Digest() : state_{} { crypto_generichash_init(&state_, nullptr, 0, kDigestBytes); }

Digest& Digest::Add(std::string_view text) {
  const uint64_t size = text.size();
  crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(&size), sizeof size);
  crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(text.data()), size);
  return *this;
}

Digest& Digest::AddContents(const fs::path& path) {
  for (const fs::path& entry : ListDirectory(path)) AddContents(entry);
  return Add(ReadFile(path).value_or(""));
}

std::string Digest::Hex() const {
  crypto_generichash_state state = state_;
  std::array<char, kDigestBytes> bytes{};
  crypto_generichash_final(&state, reinterpret_cast<unsigned char*>(bytes.data()), bytes.size());
  return absl::BytesToHexString({bytes.data(), bytes.size() / 2});
}

}  // namespace sensorium::driver
