// The ways that a failing case took in the code under test, and how many other cases took each.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "query/model/case_ways.h"
#include "query/model/recording.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {

struct TakenWay {
  BranchPoint point;
  bool was_true = false;
  int64_t passing = 0;  // Cases that took it too.
  int64_t failing = 0;  // With the one in question.
};

struct Spectrum {
  int64_t passing = 0;  // Cases, in all the processes of the invocation.
  int64_t failing = 0;
  std::vector<TakenWay> ways;   // In the order they were first taken, up to the failure.
  std::set<int64_t> test_code;  // Code ids.
};

// `task_id` is absent for a failure outside the cases. `family` holds the run itself too.
// `later_failure` is the last event before a failure that is not the case's first.
Spectrum ReadSpectrum(Recording& recording, trace::OptionalInt task_id,
                      const std::vector<trace::InvocationMember>& family,
                      trace::OptionalInt later_failure);

}  // namespace sensorium::query
