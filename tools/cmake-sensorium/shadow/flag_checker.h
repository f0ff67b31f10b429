// Learns which flags Clang does not take by asking it, and remembers the answers on disk.
#pragma once

#include <set>
#include <string>

#include "query/base/files.h"
#include "tools/cmake-sensorium/shadow/compiler_command.h"

namespace sensorium::driver {

class FlagChecker {
 public:
  // `cache` is a directory that compilers running in parallel may share.
  FlagChecker(fs::path clang, fs::path cache)
      : clang_(std::move(clang)), cache_(std::move(cache)) {}

  // Those of `flags` that Clang refuses, or ignores with a complaint.
  std::set<std::string> Rejected(Language language, const std::set<std::string>& flags) const;

 private:
  enum class Answer : uint8_t { kAccepted, kRejected, kNeedsAnotherFlag, kNoAnswer };

  Answer Ask(Language language, const Arguments& flags) const;
  fs::path CacheFileFor(Language language, const std::string& flag) const;

  fs::path clang_;
  fs::path cache_;
};

}  // namespace sensorium::driver
