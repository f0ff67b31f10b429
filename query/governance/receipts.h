// The store's mcp.jsonl as a chain. Each line is a JSON object that ends with its number, the
// SHA-256 of the line before it, and an Ed25519 signature of all its bytes up to there:
//
//   {...,"seq":2,"prev":"<64 hex>","sig":"<128 hex>"}

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/trace/store/store.h"

namespace sensorium::governance {

// Appends a JSON object that is not empty. Safe beside other servers, and after one that was
// killed.
absl::Status AppendReceipt(const trace::Store& store, const std::string& object);

struct ChainFault {
  int64_t line = 0;
  std::string kind;  // changed, removed, reordered, repeated or replaced.
};

struct ChainReport {
  std::string path;
  int64_t lines = 0;  // That hold, from the first.
  std::string head;   // The hash of the last of those.
  std::optional<std::string> public_key;
  std::optional<ChainFault> fault;
  int64_t unfinished_bytes = 0;  // After the last line.
  bool has_expected = false;
};

// `expected` is the hash of a line to look for.
absl::StatusOr<ChainReport> VerifyChain(const trace::Store& store, const std::string& expected);

struct RunReceipt {
  int64_t line = 0;
  std::string digest;
  std::string allowed_by;
};

// The last rightly signed line of a call that made this run.
std::optional<RunReceipt> FindRunReceipt(const trace::Store& store, const std::string& run);

}  // namespace sensorium::governance
