// Gets a test's exact command, by having the driver build it and get as far as starting it. The
// launcher then waits in its place, so the test's fixtures stay up and nothing rebuilds it.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "query/experiment/pass_rule.h"
#include "rt/abi/control.h"

namespace sensorium::experiment {

struct TestCommand {
  Command command;
  abi::Control control = {};  // How the driver would have had it recorded.
  PassRule rule = {};
};

class HeldTest {
 public:
  // `test_name` is ctest's, or empty. What the driver records meanwhile goes under `directory`.
  static absl::StatusOr<std::unique_ptr<HeldTest>> Start(Command driver,
                                                         const std::string& test_name,
                                                         const fs::path& directory);
  HeldTest(const HeldTest&) = delete;
  HeldTest& operator=(const HeldTest&) = delete;
  // Lets the driver go on, and waits for it.
  ~HeldTest();

  // Nothing if the driver ended without coming to the test.
  const std::optional<TestCommand>& test() const { return test_; }
  std::string DriverOutput() const;

 private:
  explicit HeldTest(fs::path directory) : directory_(std::move(directory)) {}

  void AwaitTest();

  fs::path directory_;
  UniqueFd lock_;
  pid_t driver_ = 0;  // 0 once it has ended.
  std::optional<TestCommand> test_;
};

}  // namespace sensorium::experiment
