#ifndef QUERY_MODEL_PROCESS_H_
#define QUERY_MODEL_PROCESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/trace/meta.h"
#include "query/trace/payload.h"

namespace sensorium::query {

// What meta says of the recorded process as a whole.
struct Process {
  static Process From(const trace::Meta& meta);

  // From `{status, signal, basis}`, if that is there.
  static std::optional<Process> FromEnding(const trace::Meta& ending);

  std::vector<std::string> argv;
  std::optional<int64_t> exit_status;
  std::optional<int64_t> exit_signal;
  std::optional<std::string> exit_basis;
  std::optional<std::string> test;
  std::optional<std::string> test_verdict;
  std::optional<std::string> parent_run;
  std::optional<int64_t> mpi_rank;
  bool failed = false;
  bool untraced = false;                        // A test that ran no traced code.
  std::optional<std::string> signal_name = {};  // Where a recorder gives that for the number.
};

// The exception or fatal ending that ended the process, if one did.
std::optional<trace::Exception> UncaughtOf(const trace::Meta& meta);

}  // namespace sensorium::query

#endif  // QUERY_MODEL_PROCESS_H_
