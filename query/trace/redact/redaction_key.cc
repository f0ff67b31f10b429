#include "query/trace/redact/redaction_key.h"

#include <algorithm>

#include "query/base/digest.h"
#include "query/base/files.h"

namespace sensorium::trace {
namespace {

constexpr size_t kIdDigits = 8;
constexpr size_t kDigestDigits = 16;

}  // namespace

std::optional<KeyBytes> LoadKeyFile(const fs::path& path) {
  KeyBytes key;
  const std::string bytes = ReadRegularFile(path, key.size() + 1).value_or("");
  if (bytes.size() != key.size()) return std::nullopt;
  std::ranges::copy(bytes, key.begin());
  return key;
}

std::optional<KeyBytes> LoadOrCreateKeyFile(const fs::path& path) {
  if (!Exists(path) && CreateDirectories(path.parent_path(), kPrivateDirectory).ok()) {
    TemporaryFile file(path);
    file.Write(RandomBytes(sizeof(KeyBytes)));
    file.Sync();
    file.PutInPlaceIfFirst();
  }
  return LoadKeyFile(path);
}

std::optional<RedactionKey> RedactionKey::Load(const std::filesystem::path& store_root) {
  const std::optional<Bytes> bytes = LoadKeyFile(PathIn(store_root));
  return bytes ? std::optional(RedactionKey(*bytes)) : std::nullopt;
}

std::optional<RedactionKey> RedactionKey::LoadOrCreate(const std::filesystem::path& store_root) {
  const std::optional<KeyBytes> bytes = LoadOrCreateKeyFile(PathIn(store_root));
  return bytes ? std::optional(RedactionKey(*bytes)) : std::nullopt;
}

std::string RedactionKey::Id() const {
  return Sha256Hex({reinterpret_cast<const char*>(bytes_.data()), bytes_.size()})
      .substr(0, kIdDigits);
}

std::string RedactionKey::Digest(std::string_view text) const {
  return HmacSha256Hex(bytes_, text).substr(0, kDigestDigits);
}

}  // namespace sensorium::trace
