#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/model/live/process_state.h"
#include "query/model/stack.h"

namespace sensorium::query {

// Whatever is absent here and below was not recorded.
struct ThreadAnatomy {
  int64_t id = 0;
  std::string name;
  bool is_main = false;
  trace::ThreadState now;
  std::optional<std::string> wait;
  std::optional<std::string> starter;  // A thread's name.
  std::optional<std::string> starter_function;
  trace::OptionalInt calls;
  std::vector<StackFrame> stack;  // The innermost few of the frames that stay open.
  int64_t open_frames = 0;
};

struct ProcessAnatomy {
  RunHeader run;
  ProcessState process_state;
  bool is_live = false;
  int64_t level = 0;  // Under the listed processes that started it.

  trace::OptionalInt parent_pid;
  std::optional<std::string> started_during;
  bool is_run_by_build = false;
  bool is_under_driver = false;
  std::optional<double> seconds;

  trace::Usage usage;

  std::vector<ThreadAnatomy> threads;
  int64_t threads_not_listed = 0;
  int64_t untraced_threads = 0;
  std::vector<trace::ChildRun> children;
  std::vector<std::vector<std::string>> untraced_children;
};

struct AnatomyAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<std::string> invocations;  // Those that were asked about as a whole.
  bool is_live = false;
  std::vector<ProcessAnatomy> processes;  // Each before those that it started.
  int64_t processes_not_listed = 0;
  std::optional<std::string> continuation;
};

struct AnatomyRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<AnatomyAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  int64_t limit = kDefaultLimit;
};

std::string ToText(const AnatomyAnswer& answer);
void Describe(const AnatomyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
