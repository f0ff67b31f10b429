// One launched trace, and the moment in it that the editor is looking at.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/commands/doctor/doctor.h"
#include "query/format/source/source_finder.h"
#include "query/model/replay/stepper.h"
#include "query/model/replay/variables.h"

namespace sensorium::dap {

struct Launch {
  std::string run = "last";
  std::optional<std::string> task;
  std::optional<std::string> source;
};

struct Replay {
  // It stands at the failure that `doctor` explains, or else at the start.
  static absl::StatusOr<std::unique_ptr<Replay>> Open(const trace::Store& store,
                                                      const Launch& launch);

  Replay(std::unique_ptr<query::Recording> opened, query::DoctorAnswer answer, const Launch& launch,
         lang::EventRange range, std::vector<trace::Failure> failures);

  // The protocol's ids have 32 bits, and another recorder's threads may have more.
  int64_t NumberOfThread(int64_t thread_id) const;
  std::optional<query::Moment> MomentOfThread(int64_t number);

  // The command that records the statements of these functions; empty if there is none.
  std::string CommandForStatements(const std::set<int64_t>& code_ids);
  // The test case that runs at this moment, or the one that was launched.
  std::optional<std::string> TaskName();

  const std::unique_ptr<query::Recording> recording;
  const query::DoctorAnswer diagnosis;
  const std::optional<std::string> task;
  const query::Statements statements;
  picture::SourceFinder sources;
  query::Stepper stepper;
  query::VariableReader variables;
  std::vector<int64_t> thread_ids;
  query::Moment now;
};

}  // namespace sensorium::dap
