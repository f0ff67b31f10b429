#include "query/trace/redact/redaction_key.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <span>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {
namespace {

constexpr size_t kIdDigits = 8;
constexpr size_t kDigestBytes = 8;

std::string Hex(std::span<const unsigned char> bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

const unsigned char* Unsigned(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// The key appears under its name only when whole, and a link never replaces another process's key.
void CreateKeyFile(const std::filesystem::path& path) {
  static std::mutex one_temporary_name_per_process;
  const std::scoped_lock lock(one_temporary_name_per_process);
  if (sodium_init() < 0 || !CreatePrivateDirectories(path.parent_path()).ok()) return;
  KeyBytes bytes;
  randombytes_buf(bytes.data(), bytes.size());

  const std::string temporary = absl::StrCat(path.string(), ".", getpid(), ".tmp");
  unlink(temporary.c_str());
  const int descriptor =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return;
  const bool written =
      write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes) && fsync(descriptor) == 0;
  close(descriptor);
  if (written && link(temporary.c_str(), path.c_str()) != 0 && errno != EEXIST) {
    std::error_code ignored;
    std::filesystem::rename(temporary, path, ignored);  // This file system has no hard links.
  }
  unlink(temporary.c_str());
}

}  // namespace

std::string Sha256Hex(std::string_view bytes) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash;
  crypto_hash_sha256(hash.data(), Unsigned(bytes), bytes.size());
  return Hex(hash);
}

std::optional<KeyBytes> LoadKeyFile(const std::filesystem::path& path) {
  KeyBytes bytes;
  std::error_code error;
  if (std::filesystem::file_size(path, error) != bytes.size()) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), bytes.size())) return std::nullopt;
  return bytes;
}

std::optional<KeyBytes> LoadOrCreateKeyFile(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error)) CreateKeyFile(path);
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
  std::array<unsigned char, crypto_auth_hmacsha256_BYTES> code;
  crypto_auth_hmacsha256(code.data(), Unsigned(text), text.size(), bytes_.data());
  return Hex(std::span(code).first(kDigestBytes));
}

}  // namespace sensorium::trace
