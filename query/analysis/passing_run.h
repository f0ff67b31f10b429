// Sets a failing test beside the newest earlier run in which it passed.

#ifndef QUERY_ANALYSIS_PASSING_RUN_H_
#define QUERY_ANALYSIS_PASSING_RUN_H_

#include <optional>
#include <string>

#include "query/analysis/lead_up.h"
#include "query/analysis/recording.h"
#include "query/trace/store.h"

namespace sensorium::query {

// Of the functions called on the test's own thread, up to the failure. Values are not compared.
struct Comparison {
  std::string passing_run;
  std::optional<std::string> call_here = {};   // The first that differs, if one does.
  std::optional<std::string> call_there = {};  // Absent if the passing test had ended by then.
};

// Nothing if there is no such run, or if calls are missing from either before they differ.
std::optional<Comparison> CompareWithPassingRun(const trace::Store& store, Recording& recording,
                                                const Window& window);

}  // namespace sensorium::query

#endif  // QUERY_ANALYSIS_PASSING_RUN_H_
