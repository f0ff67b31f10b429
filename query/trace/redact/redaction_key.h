#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sensorium::trace {

using KeyBytes = std::array<unsigned char, 32>;

// Nothing if the file is missing or is not a key.
std::optional<KeyBytes> LoadKeyFile(const std::filesystem::path& path);

// Safe against other processes doing the same. Gives nothing if the file cannot be made, or is
// there and is not a key; such a file is left as it is.
std::optional<KeyBytes> LoadOrCreateKeyFile(const std::filesystem::path& path);

// A store's secret, which lets withheld values be compared without being shown.
class RedactionKey {
 public:
  using Bytes = KeyBytes;

  static std::filesystem::path PathIn(const std::filesystem::path& store_root) {
    return store_root / "redaction.key";
  }

  static std::optional<RedactionKey> Load(const std::filesystem::path& store_root);
  static std::optional<RedactionKey> LoadOrCreate(const std::filesystem::path& store_root);

  explicit RedactionKey(const Bytes& bytes) : bytes_(bytes) {}

  std::string Id() const;
  std::string Digest(std::string_view text) const;

 private:
  Bytes bytes_;
};

}  // namespace sensorium::trace
