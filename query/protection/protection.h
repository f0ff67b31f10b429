// Runs a changed program so that it cannot touch the world (docs/protection.md).
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "query/protection/guard/messages.h"

namespace sensorium {

// Each is for all of the command's processes together.
struct Limits {
  std::chrono::milliseconds time;  // By the wall clock, from the command's own start.
  uint64_t memory_bytes;           // In use, not reserved.
  uint64_t file_bytes = uint64_t{1} << 30;
  uint64_t output_bytes = uint64_t{64} << 20;
  uint64_t processes = 512;
  uint64_t threads = 4096;
};

struct ProtectedEnd {
  enum class Kind : uint8_t { kEnded, kStopped, kOutOfTime, kOverLimit, kBlocked };

  Kind kind = Kind::kEnded;
  WaitStatus status;   // SIGKILL unless it ended by itself.
  std::string reason;  // For kOverLimit and kBlocked: "it tried to write /x".
  std::string output;  // stdout and stderr together. Of a long one, the start and the end.
};

class Protection {
 public:
  // lib/sensorium/guard, as installed with this program.
  static fs::path InstalledGuard();

  // Finds by trial the most that this machine allows. `bubblewrap` is empty if there is none.
  static absl::StatusOr<Protection> Choose(const fs::path& guard = InstalledGuard(),
                                           const fs::path& bubblewrap = FindOnPath("bwrap"));

  // Whether a command may write any file, in a copy. Otherwise it has only its TMPDIR.
  bool has_private_copy() const { return isolation_ == guard::Isolation::kPrivateCopy; }
  // Whether it has a loopback, process ids and IPC of its own.
  bool has_namespaces() const { return isolation_ != guard::Isolation::kNone; }
  // Without a private copy, why there is none.
  const std::string& shortfall() const { return shortfall_; }

  // Uses the command's arguments, directory and environment. What it writes in `shared_dir` is
  // real. `should_stop` is asked every 2 ms, and a signal that an InterruptScope caught stops it
  // too. Fails only if the command could not be started. Thread-safe.
  absl::StatusOr<ProtectedEnd> Run(const Command& command, const fs::path& shared_dir,
                                   const Limits& limits,
                                   const std::function<bool()>& should_stop) const;

 private:
  Protection(fs::path guard, fs::path bubblewrap)
      : guard_(std::move(guard)), bubblewrap_(std::move(bubblewrap)) {}

  absl::Status Try(guard::Isolation isolation, bool user_namespace);
  Arguments GuardCommand(const fs::path& shared_dir) const;

  fs::path guard_;
  fs::path bubblewrap_;
  guard::Isolation isolation_ = guard::Isolation::kNone;
  bool user_namespace_ = false;
  std::string shortfall_;
};

}  // namespace sensorium
