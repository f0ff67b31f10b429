// A temporary directory with a project, a store and a home of its own, for one test.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "query/base/files.h"
#include "query/base/process.h"

namespace sensorium::driver {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct Outcome {
  int status = -1;  // As a shell reports it.
  std::string out;
  std::string err;
};

class WorkspaceTest : public testing::Test {
 protected:
  WorkspaceTest();
  ~WorkspaceTest() override;

  // `name` is relative to the source directory.
  void Write(const fs::path& name, const std::string& contents) const;
  // Writes a CMakeLists.txt that enables `languages` and testing, and goes on with `body`.
  void WriteProject(const std::string& languages, const std::string& body) const;
  // Configures the user's build tree, with GCC unless `arguments` say otherwise.
  void Configure(const Arguments& arguments = {}) const;

  // These run in the build directory.
  Outcome Run(const Arguments& arguments) const;
  Outcome Driver(Arguments arguments) const;
  Outcome Shell(const std::string& script) const;
  // Expects success, and returns what the target `app` printed.
  std::string RunApp(Arguments options = {}) const;

  // Each file under `directory`, other than in the shadow tree, with its time stamp and contents.
  std::map<fs::path, std::string> Snapshot(const fs::path& directory) const;
  // Copies the driver and its files, so that a test may change them. Returns the copy's
  // lib/sensorium.
  fs::path UseCopyOfDriver();

  fs::path root_;
  fs::path source_;
  fs::path build_;
  fs::path shadow_;
  fs::path store_;
  fs::path driver_;
  EnvironmentChanges environment_;
};

}  // namespace sensorium::driver
