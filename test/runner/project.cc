#include "test/runner/project.h"

#include "absl/strings/str_cat.h"
#include "query/base/files.h"

namespace sensorium::test {

absl::Status WriteProject(const fs::path& program, const Script& script,
                          const fs::path& directory) {
  fs::create_directories(directory);
  fs::copy(program, directory);
  fs::copy(fs::path(__FILE__).replace_filename("harness.h"), directory);
  if (const fs::path others = fs::path(program).replace_extension(); fs::is_directory(others))
    fs::copy(others, directory, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  return UpdateFile(
      directory / "CMakeLists.txt",
      absl::StrCat("cmake_minimum_required(VERSION 3.20)\nproject(program ",
                   program.extension() == ".c" ? "C" : "CXX",
                   ")\nset(CMAKE_CXX_STANDARD 20)\nenable_testing()\nadd_executable(app ",
                   program.filename().string(), ")\nadd_test(NAME app COMMAND app)\n",
                   script.cmake));
}

}  // namespace sensorium::test
