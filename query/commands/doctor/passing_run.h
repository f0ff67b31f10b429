// Sets a failing test beside the newest earlier run in which it passed, or failing that a run
// of another checkout.

#pragma once

#include <optional>
#include <string>

#include "query/commands/doctor/lead_up.h"
#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

// Of the causal steps on the test's own thread, up to the failure. Values are not compared.
struct Comparison {
  std::string passing_run;
  // If they part, the first difference lies between these; without the second, anywhere later.
  std::optional<int64_t> step = {};
  std::optional<int64_t> latest_step = {};
  std::optional<std::string> call_here = {};  // At `latest_step`, if either side stored it.
  std::optional<std::string> call_there = {};
  std::optional<std::string> command = {};
};

// Nothing if there is no such run.
std::optional<Comparison> CompareWithPassingRun(const trace::Store& store, Recording& recording,
                                                const Window& window);

}  // namespace sensorium::query
