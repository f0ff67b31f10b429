// Gets from a recorded run to a test that is built and ready for experiments.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/commands/doctor/doctor.h"
#include "query/commands/refocus/rerun.h"
#include "query/experiment/runner.h"

namespace sensorium::query {

class ExperimentSetup {
 public:
  // An error is a refusal, as for `refocus`. Without a failure, `task` is a case that passed.
  static absl::StatusOr<std::unique_ptr<ExperimentSetup>> Prepare(
      const trace::Store& store, Recording& original, const std::optional<trace::Task>& task,
      const std::optional<FailedTest>& failed, const std::optional<std::string>& build_dir);
  ExperimentSetup(const ExperimentSetup&) = delete;
  ExperimentSetup& operator=(const ExperimentSetup&) = delete;
  ~ExperimentSetup();

  experiment::Runner& runner() { return *runner_; }
  // Says which sources are not as they were recorded, if any.
  const std::optional<std::string>& source_change() const { return source_change_; }
  // Relative to the source directory, if it lies there.
  std::string ShortPathOf(const std::string& file) const;

 private:
  explicit ExperimentSetup(Recording& original) : original_(original) {}

  absl::Status MakeDirectory(const trace::Store& store);

  Recording& original_;
  RerunPlan plan_;
  std::optional<std::string> source_change_;
  fs::path directory_;
  UniqueFd lock_;
  std::unique_ptr<experiment::HeldTest> held_;
  std::unique_ptr<experiment::Runner> runner_;
};

Parameter BuildDirParameter(std::optional<std::string>& build_dir);

// One line on a terminal's standard error, which the next replaces. Empty text clears it.
void ShowStatus(const std::string& text);

}  // namespace sensorium::query
