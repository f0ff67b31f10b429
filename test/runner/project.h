// Makes a CMake project of a test program.
#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "test/runner/script.h"

namespace sensorium::test {

// It gets the files in the directory of the program's name, and harness.h.
absl::Status WriteProject(const std::filesystem::path& program, const Script& script,
                          const std::filesystem::path& directory);

}  // namespace sensorium::test
