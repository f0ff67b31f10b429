#ifndef QUERY_COMMANDS_RUNS_RUNS_H_
#define QUERY_COMMANDS_RUNS_RUNS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

// How a rerun compared with the run that it repeated.
struct Refocus {
  std::string original;
  std::string verdict;
  std::optional<std::string> licence;
  std::optional<int64_t> points;  // Checks that agreed, or grounds for withholding.
};

struct RunEntry {
  std::string id;
  std::optional<std::string> problem;  // Why it cannot be read; the rest is then unknown.
  Process process;
  std::optional<std::string> subject;  // Shown in place of the command.
  int64_t events = 0;
  bool incomplete = false;
  std::optional<std::string> snapshot_of;
  std::optional<Refocus> refocus;
};

// The traces of one invocation, or a lone trace without one.
struct RunGroup {
  std::optional<std::string> invocation;
  std::vector<std::string> command;
  std::optional<Process> ending;  // Of that command, if it was waited for.
  bool may_be_abridged = false;
  std::vector<RunEntry> entries;
  int64_t omitted = 0;
  int64_t omitted_failures = 0;
};

struct RunsAnswer {
  ExitStatus status = ExitStatus::kYes;
  int64_t traces_in_store = 0;
  std::vector<RunGroup> groups;
  std::string unabridged;  // The command that omits nothing.
};

struct RunsRequest {
  Signature Describe();
  absl::StatusOr<RunsAnswer> Run(const trace::Store& store) const;

  bool all = false;
  bool failed = false;
  std::optional<int64_t> last;
};

std::string ToText(const RunsAnswer& answer);
void Describe(const RunsAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_RUNS_RUNS_H_
