// The scripts that the shadow tree has for compilers, and the objects that a change to them spoils.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/code_model.h"
#include "tools/cmake-sensorium/shadow/project.h"
#include "tools/cmake-sensorium/shadow/shadow_options.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

// Its arguments have to outlive it.
class ProbedCompilers {
 public:
  ProbedCompilers(const Project& project, const Installation& installation, const Clang& clang,
                  const ShadowOptions& options)
      : project_(project), installation_(installation), clang_(clang), options_(options) {}

  // Writes the scripts, with the focus that they had.
  absl::Status Update() const { return Write(CompiledFocus()); }
  // The cache entries that name them.
  CMakeCache Entries() const;

  // Before a build and after it. The second fails if the focus or the window selects nothing,
  // and warns of a type's description that does.
  absl::Status ApplyFocus() const;
  absl::Status CheckFocus() const;
  // After a build that failed.
  void NameFocusMisses() const;

  void NameDroppedFlags(const CodeModel& model) const;

  // Build tools do not know that an object depends on the probes, but they remake a missing one.
  absl::Status RemoveObjects() const;
  // A compile that was killed may have left one without its index.
  absl::Status RemoveUnfinishedObjects() const;

 private:
  // It is no error, since the type may belong to a target that was not built.
  void NameUnknownTypes() const;
  fs::path Script(Language language) const;
  fs::path ScannerScript() const;
  fs::path FlagCacheDirectory() const;
  std::set<std::string> CompiledFocus() const;
  absl::Status Write(const std::set<std::string>& focus) const;

  const Project& project_;
  const Installation& installation_;
  const Clang& clang_;
  const ShadowOptions& options_;
};

}  // namespace sensorium::driver
