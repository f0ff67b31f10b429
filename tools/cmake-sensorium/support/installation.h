// The files that are installed with the driver, in ../lib/sensorium from its own directory.
#pragma once

#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "query/base/programs.h"
#include "rt/abi/view.h"

namespace sensorium {

struct Installation {
  fs::path directory;

  fs::path wanted_clang() const { return directory / "clang.txt"; }
  fs::path version_check() const { return directory / "libsensorium-version-check.so"; }
  fs::path plugin() const { return directory / "libsensorium-plugin.so"; }
  fs::path pass() const { return directory / "libsensorium-pass.so"; }
  fs::path listeners() const { return directory / "listeners"; }
  fs::path shared_runtime() const { return directory / "libsensorium_rt.so"; }
  fs::path static_runtime() const { return directory / "libsensorium_rt.a"; }
  fs::path static_link_flags() const { return directory / "static.rsp"; }
  fs::path compiler_wrapper() const { return directory / "compiler-wrapper"; }
  fs::path launcher() const { return directory / "launcher"; }
  fs::path ctest_preload() const { return directory / "libsensorium-ctest.so"; }
  fs::path view_library() const { return directory / abi::kViewLibrary; }
  fs::path view_program() const { return directory / abi::kViewProgram; }
  // Each of CMake's hooks brings in the next.
  fs::path cache_hooks() const { return directory / "cache_hooks.cmake"; }
  fs::path early_hooks() const { return directory / "early_hooks.cmake"; }
  fs::path project_hooks() const { return directory / "project_hooks.cmake"; }
  fs::path test_hooks() const { return directory / "test_hooks.cmake"; }
};

// Fails if a file is missing.
absl::StatusOr<Installation> FindInstallation();

}  // namespace sensorium
