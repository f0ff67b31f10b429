#include "query/governance/receipts.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/digest.h"
#include "query/base/files.h"
#include "query/base/json_reader.h"
#include "query/base/status.h"
#include "query/trace/redact/redaction_key.h"
#include "re2/re2.h"

namespace sensorium::governance {
namespace {

constexpr size_t kHashDigits = 64;
constexpr size_t kLongestSeal = 256;
constexpr size_t kSignatureBytes = sizeof(R"(,"sig":""})") - 1 + 2 * crypto_sign_BYTES;
// A stopped server that holds the lock costs the others a receipt, and not their answers.
constexpr std::chrono::seconds kLockPatience(10);

fs::path ChainPath(const trace::Store& store) { return store.root() / "mcp.jsonl"; }
fs::path KeyPath(const trace::Store& store) { return store.root() / "receipts.key"; }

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
    crypto_sign_detached(signature.data(), nullptr, UnsignedBytes(text), text.size(),
                         secret_.data());
    return Hex(signature);
  }

  // The line's seal, if this key signed the line as it stands.
  std::optional<Seal> Check(const std::string& line) const {
    std::optional<Seal> seal = SealOf(line);
    if (seal && crypto_sign_verify_detached(UnsignedBytes(absl::HexStringToBytes(seal->signature)),
                                            UnsignedBytes(line), line.size() - kSignatureBytes,
                                            public_.data()) == 0) {
      return seal;
    }
    return std::nullopt;
  }

 private:
  std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_;
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret_;
};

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

// The last is what follows the last newline, and so is empty in a file that ends with one.
std::vector<std::string> LinesOf(const std::string& chain) { return absl::StrSplit(chain, '\n'); }

bool HasNumber(std::span<const std::string> lines, const Signer& signer, int64_t number) {
  return std::ranges::any_of(lines, [&](const std::string& line) {
    return SealOf(line).value_or(Seal()).number == number && signer.Check(line);
  });
}

}  // namespace

absl::Status AppendReceipt(const trace::Store& store, const std::string& object) {
  SENSORIUM_TRY(CreateDirectories(store.root(), kPrivateDirectory));
  const fs::path path = ChainPath(store);
  const auto failure = [&path] { return absl::ErrnoToStatus(errno, path.string()); };
  const UniqueFd file(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  struct stat status = {};
  if (!file.valid() || !Lock(file, kLockPatience) || fstat(file.get(), &status) != 0)
    return failure();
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
                  last->empty() ? std::string(kHashDigits, '0') : Sha256Hex(*last), "\"");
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
  const std::optional<std::string> chain = ReadRegularFile(report.path);
  if (!chain) return absl::FailedPreconditionError(report.path + " is not a readable file");
  const std::optional<trace::KeyBytes> seed = trace::LoadKeyFile(KeyPath(store));
  if (!seed) {
    return absl::FailedPreconditionError(
        KeyPath(store).string() + " is missing or is not a 32-byte key, so no line can be checked");
  }
  const Signer signer(*seed);
  report.public_key = signer.PublicKey();
  const std::vector<std::string> lines = LinesOf(*chain);
  for (auto at = lines.begin(); at != lines.end() && !report.fault; ++at) {
    const std::string& line = *at;
    const int64_t number = report.lines + 1;
    const std::optional<Seal> seal = signer.Check(line);
    if (at + 1 == lines.end() && !SealOf(line)) {
      report.unfinished_bytes = std::ssize(line);
    } else if (!seal) {
      report.fault = {number, "changed"};
    } else if (seal->number < number) {
      report.fault = {number, "repeated"};
    } else if (seal->number > number) {
      report.fault = {number,
                      HasNumber({at + 1, lines.end()}, signer, number) ? "reordered" : "removed"};
    } else if (seal->previous != report.head) {
      report.fault = {number, "replaced"};
    } else {
      report.lines = number;
      report.head = Sha256Hex(line);
      report.has_expected |= report.head == expected;
    }
  }
  return report;
}

std::optional<RunReceipt> FindRunReceipt(const trace::Store& store, const std::string& run) {
  const std::optional<trace::KeyBytes> seed = trace::LoadKeyFile(KeyPath(store));
  if (!seed) return std::nullopt;
  const Signer signer(*seed);
  std::optional<RunReceipt> found;
  JsonReader reader;
  int64_t number = 0;
  for (const std::string& line : LinesOf(ReadRegularFile(ChainPath(store)).value_or(""))) {
    ++number;
    if (!absl::StrContains(line, run) || !signer.Check(line)) continue;
    const JsonNode& receipt = reader.Parse(line);
    if (const std::optional<std::string> digest = receipt["digests"][run].Text()) {
      found = {number, *digest, std::string(receipt["allowed_by"].text)};
    }
  }
  return found;
}

}  // namespace sensorium::governance
