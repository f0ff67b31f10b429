#include "query/governance/receipts.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/files.h"
#include "query/trace/redact/redaction_key.h"
#include "re2/re2.h"

namespace sensorium::governance {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashDigits = 64;
constexpr size_t kLongestSeal = 256;
constexpr size_t kSignatureBytes = sizeof(R"(,"sig":""})") - 1 + 2 * crypto_sign_BYTES;
// A stopped server that holds the lock costs the others a receipt, and not their answers.
constexpr std::chrono::seconds kLockPatience(10);

fs::path ChainPath(const trace::Store& store) { return store.root() / "mcp.jsonl"; }
fs::path KeyPath(const trace::Store& store) { return store.root() / "receipts.key"; }

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

template <size_t kSize>
std::string Hex(const std::array<unsigned char, kSize>& bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), kSize});
}

struct Seal {
  int64_t number = 0;
  std::string previous;
  std::string signature;
};

std::optional<Seal> SealOf(const std::string& line) {
  static const RE2 kSeal(
      R"re(,"seq":(\d{1,18}),"prev":"([0-9a-f]{64})","sig":"([0-9a-f]{128})"}$)re", RE2::Latin1);
  Seal seal;
  const std::string end = line.substr(line.size() - std::min(line.size(), kLongestSeal));
  if (!RE2::PartialMatch(end, kSeal, &seal.number, &seal.previous, &seal.signature)) return {};
  return seal;
}

class Signer {
 public:
  explicit Signer(const trace::KeyBytes& seed) {
    crypto_sign_seed_keypair(public_.data(), secret_.data(), seed.data());
  }

  std::string PublicKey() const { return Hex(public_); }

  std::string Sign(std::string_view text) const {
    std::array<unsigned char, crypto_sign_BYTES> signature;
    crypto_sign_detached(signature.data(), nullptr, Bytes(text), text.size(), secret_.data());
    return Hex(signature);
  }

  // The line's seal, if this key signed the line as it stands.
  std::optional<Seal> Check(const std::string& line) const {
    std::optional<Seal> seal = SealOf(line);
    if (seal &&
        crypto_sign_verify_detached(Bytes(absl::HexStringToBytes(seal->signature)), Bytes(line),
                                    line.size() - kSignatureBytes, public_.data()) == 0) {
      return seal;
    }
    return std::nullopt;
  }

 private:
  std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_;
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret_;
};

bool Lock(int file) {
  const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
  while (flock(file, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// The bytes before offset `end`, back to a newline or the start of the file.
std::optional<std::string> LineBefore(int file, off_t end) {
  for (off_t reach = 4096;; reach *= 4) {
    std::string text(std::min(reach, end), '\0');
    if (pread(file, text.data(), text.size(), end - std::ssize(text)) != std::ssize(text))
      return {};
    const size_t newline = text.rfind('\n');
    if (newline != std::string::npos || reach >= end) return text.substr(newline + 1);
  }
}

// Whether a line still to be read has this number.
bool ComesLater(std::istream& rest, const Signer& signer, int64_t number) {
  for (std::string line; std::getline(rest, line);) {
    if (SealOf(line).value_or(Seal()).number == number && signer.Check(line)) return true;
  }
  return false;
}

}  // namespace

absl::Status AppendReceipt(const trace::Store& store, const std::string& object) {
  if (absl::Status made = trace::CreatePrivateDirectories(store.root()); !made.ok()) return made;
  const fs::path path = ChainPath(store);
  const auto failure = [&path] { return absl::ErrnoToStatus(errno, path.string()); };
  const UniqueFd file(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  struct stat status = {};
  if (!file.valid() || !Lock(file.get()) || fstat(file.get(), &status) != 0) return failure();
  if (S_ISREG(status.st_mode) && (status.st_mode & 0177) != 0) fchmod(file.get(), 0600);

  std::string line = object.substr(0, object.size() - 1);
  std::optional<std::string> last = LineBefore(file.get(), status.st_size);
  if (!last) return failure();
  // What follows the last newline lacks only that, or was left by a server that died mid-write.
  const bool lacks_newline = SealOf(*last).has_value();
  if (!lacks_newline) {
    const off_t whole = status.st_size - std::ssize(*last);
    if (!last->empty()) {
      absl::StrAppend(&line, R"(,"torn_bytes":)", last->size());
      if (ftruncate(file.get(), whole) != 0) return failure();
    }
    last = LineBefore(file.get(), std::max<off_t>(whole - 1, 0));
    if (!last) return failure();
  }
  absl::StrAppend(&line, R"(,"seq":)", SealOf(*last).value_or(Seal()).number + 1, R"(,"prev":")",
                  last->empty() ? std::string(kHashDigits, '0') : trace::Sha256Hex(*last), "\"");
  const std::optional<trace::KeyBytes> seed = trace::LoadOrCreateKeyFile(KeyPath(store));
  line += seed ? absl::StrCat(R"(,"sig":")", Signer(*seed).Sign(line), "\"}\n") : "}\n";
  if (!WriteAll(file.get(), lacks_newline ? "\n" + line : line)) return failure();
  if (seed) return absl::OkStatus();
  return absl::FailedPreconditionError(KeyPath(store).string() +
                                       " is not a 32-byte key, so the line is unsigned");
}

absl::StatusOr<ChainReport> VerifyChain(const trace::Store& store, const std::string& expected) {
  ChainReport report;
  report.path = ChainPath(store);
  report.head.assign(kHashDigits, '0');
  if (!Exists(report.path)) return report;
  std::ifstream file(report.path);
  if (!file || !IsFile(report.path)) {
    return absl::FailedPreconditionError(report.path + " is not a readable file");
  }
  const std::optional<trace::KeyBytes> seed = trace::LoadKeyFile(KeyPath(store));
  if (!seed) {
    return absl::FailedPreconditionError(
        KeyPath(store).string() + " is missing or is not a 32-byte key, so no line can be checked");
  }
  const Signer signer(*seed);
  report.public_key = signer.PublicKey();
  for (std::string line; !report.fault && std::getline(file, line);) {
    const int64_t number = report.lines + 1;
    const std::optional<Seal> seal = signer.Check(line);
    if (file.eof() && !SealOf(line)) {
      report.unfinished_bytes = std::ssize(line);
    } else if (!seal) {
      report.fault = {number, "changed"};
    } else if (seal->number < number) {
      report.fault = {number, "repeated"};
    } else if (seal->number > number) {
      report.fault = {number, ComesLater(file, signer, number) ? "reordered" : "removed"};
    } else if (seal->previous != report.head) {
      report.fault = {number, "replaced"};
    } else {
      report.lines = number;
      report.head = trace::Sha256Hex(line);
      report.has_expected |= report.head == expected;
    }
  }
  return report;
}

std::optional<RunReceipt> FindRunReceipt(const trace::Store& store, const std::string& run) {
  const std::optional<trace::KeyBytes> seed = trace::LoadKeyFile(KeyPath(store));
  if (!seed || !IsFile(ChainPath(store))) return std::nullopt;
  const Signer signer(*seed);
  std::optional<RunReceipt> found;
  std::ifstream file(ChainPath(store));
  int64_t number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (!absl::StrContains(line, run) || !signer.Check(line)) continue;
    nlohmann::json receipt = nlohmann::json::parse(line);
    if (const nlohmann::json& digest = receipt["digests"][run]; digest.is_string()) {
      found = {number, digest, receipt.value("allowed_by", "")};
    }
  }
  return found;
}

}  // namespace sensorium::governance
