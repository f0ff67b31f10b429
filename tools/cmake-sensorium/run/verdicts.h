// Takes each test's verdict from ctest's output, as it comes, and files it with the test's launch.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "query/base/files.h"
#include "query/base/process.h"

namespace sensorium::driver {

struct TestResult {
  std::string name;
  std::string verdict;  // As in LaunchRecord.
  bool could_not_start = false;
};

// Reads a line such as "2/5 Test #3: parser .......***Failed    0.01 sec".
std::optional<TestResult> ParseResultLine(std::string_view line);

class VerdictFiler {
 public:
  using OnFiled = std::function<void(const fs::path& launch_dir)>;

  // `index` is the file to which launchers add their launch directories (launch.h).
  VerdictFiler(fs::path invocation_dir, const fs::path& index, OnFiled on_filed);

  // Ignores a result that no ended launch is waiting for: the test was not run, or the line was
  // only part of some test's output.
  void File(const TestResult& result);
  // For a ctest that printed no results. The tests that are not among `failed` have passed.
  void FileRest(const std::set<std::string>& failed);

  // Whether tests have run, and none of them had the case that --case names.
  bool AllLackedSelectedCase() const { return filed_ > 0 && lacking_case_ == filed_; }

 private:
  void ReadNewLaunches();

  fs::path invocation_dir_;
  UniqueFd index_;
  LineSplitter index_lines_;
  OnFiled on_filed_;
  std::multimap<std::string, fs::path> waiting_;  // By test name, oldest first.
  size_t filed_ = 0;
  size_t lacking_case_ = 0;
};

}  // namespace sensorium::driver
