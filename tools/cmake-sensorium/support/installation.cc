#include "tools/cmake-sensorium/support/installation.h"

#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium {

absl::StatusOr<Installation> FindInstallation() {
  Installation found{OwnPath().parent_path().parent_path() / "lib/sensorium"};
  for (const fs::path& file :
       {found.wanted_clang(), found.version_check(), found.plugin(), found.pass(),
        found.shared_runtime(), found.static_runtime(), found.static_link_flags(),
        found.compiler_wrapper(), found.launcher(), found.ctest_preload(), found.view_library(),
        found.view_program(), found.cache_hooks(), found.early_hooks(), found.project_hooks(),
        found.test_hooks()}) {
    if (!IsFile(file)) {
      return Problem(absl::StrCat(file.string(), " is missing"),
                     "Build or install Sensorium again, and keep bin/ beside lib/.");
    }
  }
  return found;
}

}  // namespace sensorium
