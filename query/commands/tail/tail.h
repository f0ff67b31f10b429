#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/commands/tail/newest_events.h"
#include "query/model/live/process_state.h"

namespace sensorium::query {

// The newest events of one process.
struct ProcessTail {
  RunHeader run;
  ProcessState process_state;
  bool is_live = false;       // Read from the program, so its events have no ids yet.
  bool is_continued = false;  // The instalment before this one ended with the same process.
  bool has_threads = false;
  int64_t elapsed_ns = 0;
  NewestEvents newest;
  std::map<std::string, int64_t> losses;  // By name: events that lie in no gap.
  bool needs_focus = false;
  std::optional<std::string> continuation;
};

struct TailAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<ProcessTail> processes;
  std::vector<std::string> idle_invocations;  // Running, with no recorded program yet.
  bool is_followed = false;
  bool has_time_bounds = false;
};

struct TailRequest {
  static constexpr int64_t kDefaultLimit = 20;

  Signature Describe();
  absl::StatusOr<TailAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  int64_t limit = kDefaultLimit;
  bool follow = false;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> kind;
  std::function<void(TailAnswer)> on_instalment;
};

std::string ToText(const TailAnswer& answer);
void Describe(const TailAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
