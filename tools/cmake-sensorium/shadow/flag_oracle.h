// Learns which flags Clang does not take by asking it, and remembers the answers on disk.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_FLAG_ORACLE_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_FLAG_ORACLE_H_

#include <set>
#include <string>

#include "query/base/files.h"
#include "tools/cmake-sensorium/shadow/compiler_command.h"

namespace sensorium::driver {

class FlagOracle {
 public:
  // `memory` is a directory that compilers running in parallel may share.
  FlagOracle(fs::path clang, fs::path memory)
      : clang_(std::move(clang)), memory_(std::move(memory)) {}

  // Those of `flags` that Clang refuses, or ignores with a complaint.
  std::set<std::string> Rejected(Language language, const std::set<std::string>& flags) const;

 private:
  enum class Answer : uint8_t { kAccepted, kRejected, kNeedsAnotherFlag, kNoAnswer };

  Answer Ask(Language language, const Arguments& flags) const;
  fs::path NoteFor(Language language, const std::string& flag) const;

  fs::path clang_;
  fs::path memory_;
};

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_FLAG_ORACLE_H_
